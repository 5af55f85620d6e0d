// A skew of a few lanes, as a triangle of registers. The quickest lane takes one step.
module tpu_triangle #(
  parameter int unsigned Lanes    = 2,
  parameter int unsigned Bits     = 8,
  parameter bit          Reversed = 1'b0
) (
  input  logic                       clk_i,
  input  logic                       step_i,
  input  logic [Lanes-1:0][Bits-1:0] lanes_i,
  output logic [Lanes-1:0][Bits-1:0] lanes_o
);
  typedef logic [Lanes-1:0][Bits-1:0] lanes_t;

  // Entry `steps * Lanes + lane` is that many steps from the output. Only a triangle of it is ever read.
  logic [Bits-1:0] waiting[Lanes*Lanes];

  // Only one process touches `waiting`, and updating it in place spares the simulator a copy.
  // verilator lint_off BLKSEQ
  function automatic lanes_t advance(lanes_t arriving);
    lanes_t leaving;
    for (int unsigned entry = 0; entry < Lanes * Lanes - Lanes; entry++) waiting[entry] = waiting[entry+Lanes];
    for (int unsigned lane = 0; lane < Lanes; lane++) begin
      waiting[(Reversed ? Lanes - 1 - lane : lane)*Lanes+lane] = arriving[lane];
    end
    for (int unsigned lane = 0; lane < Lanes; lane++) leaving[lane] = waiting[lane];
    return leaving;
  endfunction
  // verilator lint_on BLKSEQ

  always_ff @(posedge clk_i) begin
    if (step_i) lanes_o <= advance(lanes_i);
  end
endmodule
