// A unit's way of writing the unified buffer, a row a cycle and in order. A row reserves its place here as it
// enters the unit's pipeline, so that the pipeline itself never has to stall. An empty span writes nothing.
module tpu_row_writer
  import tpu_buffer_pkg::*;
#(
  parameter int unsigned Bytes  = 1,  // How much of a row the unit writes.
  parameter int unsigned Places = 2   // For a row a cycle: two more than the cycles from reserving to pushing.
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  output logic                  room_o,
  input  logic                  reserve_i,
  input  logic                  push_i,
  input  span_t                 span_i,
  input  logic [8*Bytes-1:0]    row_i,
  output logic                  outside_o,  // The span pushed in the last cycle leaves the buffer.
  output logic                  written_o,  // The oldest row leaves.
  output logic                  idle_o,     // No place is reserved.

  output access_t               write_o,
  output row_t                  data_o,
  input  logic                  granted_i
);
  typedef logic [$clog2(Places+1)-1:0] count_t;

  count_t reserved_q;
  access_t located, access;
  logic [8*Bytes-1:0] row;
  logic valid;
  logic [2:0] unused_flags;

  assign room_o = reserved_q != count_t'(Places);
  assign idle_o = reserved_q == '0;
  assign write_o = valid ? access : '0;
  assign data_o = row_t'(row);
  assign written_o = valid && granted_i;

  always_comb begin
    located = '0;
    if (push_i) located = locate(span_i);
  end

  always_ff @(posedge clk_i) begin
    reserved_q <= rst_ni ? reserved_q + count_t'(reserve_i) - count_t'(written_o) : '0;
    outside_o <= 1'b0;
    if (push_i && rst_ni) outside_o <= is_outside(span_i);
  end

  tpu_fifo #(.item_t(access_t), .Depth(Places)) accesses (
    .clk_i, .rst_ni, .room_o(unused_flags[0]), .push_i, .item_i(located),
    .valid_o(valid), .pop_i(written_o), .item_o(access)
  );

  tpu_fifo #(.item_t(logic [8*Bytes-1:0]), .Depth(Places)) rows (
    .clk_i, .rst_ni, .room_o(unused_flags[1]), .push_i, .item_i(row_i),
    .valid_o(unused_flags[2]), .pop_i(written_o), .item_o(row)
  );
endmodule
