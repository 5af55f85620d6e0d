// The systolic array between its skews: takes whole rows, and gives each one's sums 2N + 2 steps later.
// Everything in it moves only for a cycle with `step_i`.
//
// That one signal enables most of the chip's flip-flops, so it must come straight from a register. The numbers
// therefore move a cycle after the bookkeeping, and `sums_o` is a cycle behind `valid_o` and `destination_o`.
module tpu_mxu
  import tpu_config_pkg::*;
  import tpu_mxu_pkg::*;
(
  input  logic           clk_i,
  input  logic           rst_ni,
  input  logic           step_i,
  input  mode_t          mode_i,
  input  logic           load_i,         // `weights_i` is a tile's first row. The others follow, one in each step.
  input  operands_t      weights_i,
  input  logic           valid_i,
  input  logic           swap_i,         // This row and later ones use the tile whose load began last.
  input  source_row_t    row_i,
  input  source_format_t format_i,
  input  destination_t   destination_i,
  output logic           empty_o,
  output logic           valid_o,
  output column_sums_t   sums_o,
  output destination_t   destination_o,
  output destination_t   next_destination_o
);
  localparam int unsigned Latency = 2 * Array + 2;

  logic step_q, load_q, swap_q;
  operands_t inputs_q, weights_q;

  always_ff @(posedge clk_i) begin
    {step_q, load_q, swap_q} <= {rst_ni && step_i, load_i, swap_i};
    if (step_i) begin
      inputs_q <= '0;
      if (valid_i) inputs_q <= operands_of(row_i, format_i);
      weights_q <= weights_i;
    end
  end

  operands_t skewed_inputs, skewed_weights;
  column_sums_t skewed_sums;
  logic loading;

  tpu_skew #(.Lanes(Array), .Bits(OperandBits)) input_skew (
    .clk_i, .rst_ni, .step_i(step_q), .lanes_i(inputs_q), .lanes_o(skewed_inputs)
  );

  tpu_skew #(.Lanes(Array), .Bits(OperandBits)) weight_skew (
    .clk_i, .rst_ni, .step_i(step_q && (load_q || loading)), .lanes_i(weights_q), .lanes_o(skewed_weights)
  );

  tpu_array array (
    .clk_i, .rst_ni, .step_i(step_q), .mode_i, .swap_i(swap_q), .inputs_i(skewed_inputs),
    .load_i(load_q), .weights_i(skewed_weights), .loading_o(loading), .sums_o(skewed_sums)
  );

  tpu_skew #(.Lanes(Array), .Bits(ColumnBits), .Reversed(1'b1)) deskew (
    .clk_i, .rst_ni, .step_i(step_q), .lanes_i(skewed_sums), .lanes_o(sums_o)
  );

  // Destinations wait beside the array.
  logic [Latency-1:0] valid_q;
  logic unused_room, any_waiting, leaves;

  assign valid_o = valid_q[Latency-1];
  assign empty_o = !any_waiting && !valid_o;
  assign leaves = step_i && valid_q[Latency-2];

  always_ff @(posedge clk_i) begin
    if (!rst_ni) valid_q <= '0;
    else if (step_i) valid_q <= {valid_q[Latency-2:0], valid_i};
    if (leaves) destination_o <= next_destination_o;
  end

  tpu_fifo #(.item_t(destination_t), .Depth(Latency)) destinations (
    .clk_i, .rst_ni, .room_o(unused_room), .push_i(step_i && valid_i), .item_i(destination_i),
    .valid_o(any_waiting), .pop_i(leaves), .item_o(next_destination_o)
  );
endmodule
