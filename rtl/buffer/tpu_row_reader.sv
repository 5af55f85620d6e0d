// A unit's way of reading the unified buffer: takes a span and a tag each cycle, and returns the tag with the
// span's row, in order, at least six cycles later. An empty span reads nothing and keeps its place.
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
  output logic                  blocked_o,  // A row would have come now, but another unit had its bank.

  output access_t               read_o,
  input  logic                  granted_i,
  input  row_t                  data_i
);
  // A row holds its place from when it is taken until it is popped, so a late grant stalls nothing but the ring.
  localparam int unsigned Places = 8;

  typedef logic [$clog2(Places)-1:0] place_t;

  // Each row passes these five counts in turn. They have a bit more than a place, to tell full from empty.
  logic [$bits(place_t):0] taken_q, located_q, read_q, arrived_q, popped_q;
  logic [$bits(access_t)-1:0] accesses[Places];
  logic [8*Bytes-1:0] rows[Places];
  span_t span_q;
  logic [2:0] arriving_q;
  logic [3:0] refused_q;
  logic takes, locates_q, asks, unused_data;

  assign ready_o = (taken_q ^ popped_q) != {1'b1, place_t'(0)};
  assign takes = valid_i && ready_o;
  assign asks = read_q != located_q;
  assign blocked_o = refused_q[3];
  assign valid_o = popped_q != arrived_q;
  assign row_o = rows[place_t'(popped_q)];
  assign idle_o = popped_q == taken_q;
  assign unused_data = ^data_i;

  // A tag is here long before its row, so it can be read a cycle ahead.
  tpu_ram #(.Depth(Places), .Width($bits(tag_t))) tags (
    .clk_i,
    .read_i(valid_o ? pop_i : !idle_o),
    .read_address_i(place_t'(popped_q) + place_t'(valid_o)),
    .read_data_o(tag_o),
    .write_i(takes),
    .write_address_i(place_t'(taken_q)),
    .write_strobes_i(1'b1),
    .write_data_i(tag_i)
  );

  always_comb begin
    read_o = accesses[place_t'(read_q)];
    if (!asks) read_o.banks = '0;
    outside_o = 1'b0;
    if (locates_q) outside_o = is_outside(span_q);
  end

  always_ff @(posedge clk_i) begin
    if (locates_q) accesses[place_t'(located_q)] <= {banks_of(span_q), span_q};
    {locates_q, located_q} <= {takes, taken_q};
    if (takes) begin
      span_q <= span_i;
      taken_q <= taken_q + 1'b1;
    end
    if (asks && granted_i) read_q <= read_q + 1'b1;
    if (arriving_q[2]) begin
      rows[place_t'(arrived_q)] <= data_i[8*Bytes-1:0];
      arrived_q <= arrived_q + 1'b1;
    end
    arriving_q <= {arriving_q[1:0], asks && granted_i};
    refused_q <= {refused_q[2:0], asks && !granted_i};
    if (pop_i) popped_q <= popped_q + 1'b1;
    if (!rst_ni) {taken_q, located_q, read_q, arrived_q, popped_q, locates_q, arriving_q, refused_q} <= '0;
  end
endmodule
