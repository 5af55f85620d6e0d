// The MXU's BF16 product, of one number with 64 that follow one another.
module tb_products
  import tpu_float_pkg::*;
(
  input  logic              clk_i,
  input  logic              rst_ni,
  input  logic [15:0]       a_i,
  input  logic [15:0]       first_b_i,
  output logic [63:0][31:0] products_o
);
  always_ff @(posedge clk_i) begin
    for (int unsigned lane = 0; lane < 64; lane++) begin
      products_o[lane] <= bf16_multiply({a_i, 16'b0}, {first_b_i + 16'(lane), 16'b0});
    end
    if (!rst_ni) products_o <= '0;
  end
endmodule
