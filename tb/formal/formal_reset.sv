// Resets in the first cycle, and whenever the solver likes after that.
module formal_reset (
  input  logic clk_i,
  input  logic resets_i,
  output logic rst_no
);
  logic started_q = 1'b0;

  always_ff @(posedge clk_i) started_q <= 1'b1;
  assign rst_no = started_q && !resets_i;
endmodule
