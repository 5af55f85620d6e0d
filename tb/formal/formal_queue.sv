// The plainest queue, for others to be compared with. Item 0 is the oldest.
module formal_queue #(
  parameter int unsigned Bits  = 1,
  parameter int unsigned Depth = 2
) (
  input  logic                       clk_i,
  input  logic                       rst_ni,
  input  logic                       push_i,
  input  logic [Bits-1:0]            item_i,
  input  logic                       pop_i,
  output logic [Depth-1:0][Bits-1:0] items_o,
  output logic [7:0]                 count_o
);
  always_ff @(posedge clk_i) begin
    if (pop_i) items_o <= items_o >> Bits;
    for (int unsigned i = 0; i < Depth; i++) if (push_i && count_o - 8'(pop_i) == 8'(i)) items_o[i] <= item_i;
    count_o <= rst_ni ? count_o + 8'(push_i) - 8'(pop_i) : '0;
  end

  always_comb if (rst_ni) HoldsThemAll : assert (count_o <= 8'(Depth));
endmodule
