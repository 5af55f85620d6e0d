// A unit's way of reading the unified buffer: takes a span and a tag each cycle, and returns the tag with the
// span's row, in order, at least five cycles later. An empty span reads nothing and keeps its place.
module tpu_row_reader
  import tpu_buffer_pkg::*;
#(
  parameter type         tag_t = logic,
  parameter int unsigned Bytes = 1       // How much of a row the unit needs.
) (
  input  logic                  clk_i,
  input  logic                  rst_ni,
  input  logic                  valid_i,
  output logic                  ready_o,
  input  span_t                 span_i,
  input  tag_t                  tag_i,
  output logic                  outside_o,  // The span taken in the last cycle leaves the buffer.

  output logic                  valid_o,
  input  logic                  pop_i,
  output logic [8*Bytes-1:0]    row_o,
  output tag_t                  tag_o,
  output logic                  idle_o,
  output logic                  blocked_o,  // Another unit has the bank.

  output access_t               read_o,
  input  logic                  granted_i,
  input  row_t                  data_i
);
  // A row holds its place from its grant until it is popped, which is four cycles if nothing stalls.
  localparam int unsigned Places = 4;

  span_t span_q;
  access_t access_q;
  tag_t span_tag_q, access_tag_q;
  logic span_valid_q, span_fresh_q, access_valid_q;
  logic [1:0] arriving_q;
  logic has_place, asks, reads, locates, any_placed;
  logic unused_room, unused_data;

  assign asks = access_valid_q && has_place;
  assign read_o = asks ? access_q : '0;
  assign reads = asks && granted_i;
  assign blocked_o = asks && !granted_i;
  assign locates = span_valid_q && (!access_valid_q || reads);
  assign ready_o = !span_valid_q || locates;
  assign idle_o = !span_valid_q && !access_valid_q && !any_placed;
  assign unused_data = ^data_i;

  always_comb begin
    outside_o = 1'b0;
    if (span_fresh_q) outside_o = is_outside(span_q);
  end

  always_ff @(posedge clk_i) begin
    if (locates) begin
      access_q <= locate(span_q);
      access_tag_q <= span_tag_q;
    end
    if (valid_i && ready_o) begin
      span_q <= span_i;
      span_tag_q <= tag_i;
    end
    span_fresh_q <= rst_ni && valid_i && ready_o;
    span_valid_q <= rst_ni && (valid_i || !ready_o);
    access_valid_q <= rst_ni && (locates || (access_valid_q && !reads));
    arriving_q <= rst_ni ? {arriving_q[0], reads} : '0;
  end

  tpu_fifo #(.item_t(tag_t), .Depth(Places)) tags (
    .clk_i, .rst_ni, .room_o(has_place), .push_i(reads), .item_i(access_tag_q),
    .valid_o(any_placed), .pop_i, .item_o(tag_o)
  );

  tpu_fifo #(.item_t(logic [8*Bytes-1:0]), .Depth(Places)) rows (
    .clk_i, .rst_ni, .room_o(unused_room), .push_i(arriving_q[1]), .item_i(data_i[8*Bytes-1:0]),
    .valid_o, .pop_i, .item_o(row_o)
  );
endmodule
