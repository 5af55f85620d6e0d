// AXI's rule for a channel: an offer stays, unchanged, until it is taken.
module formal_offer #(
  parameter int unsigned Bits    = 1,
  parameter bit          Assumed = 1'b0  // For a channel that the other side drives.
) (
  input logic            clk_i,
  input logic            rst_ni,
  input logic            valid_i,
  input logic            ready_i,
  input logic [Bits-1:0] payload_i
);
  logic waited_q;
  logic [Bits-1:0] payload_q;

  always_ff @(posedge clk_i) {waited_q, payload_q} <= {rst_ni && valid_i && !ready_i, payload_i};

  always_comb begin
    if (rst_ni && waited_q) begin
      if (Assumed) assume (valid_i && payload_i == payload_q);
      else StaysUntilTaken : assert (valid_i && payload_i == payload_q);
    end
  end
endmodule
