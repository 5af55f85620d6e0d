// A shallow FIFO, whose head is read without a clock. All outputs come from its own state, so two entries
// also serve to cut the paths between a producer and a consumer.
module tpu_fifo #(
  parameter type         item_t = logic,
  parameter int unsigned Depth  = 2
) (
  input  logic  clk_i,
  input  logic  rst_ni,
  output logic  room_o,
  input  logic  push_i,
  input  item_t item_i,
  output logic  valid_o,
  input  logic  pop_i,
  output item_t item_o
);
  typedef logic [$clog2(Depth)-1:0] pointer_t;
  typedef logic [$clog2(Depth+1)-1:0] count_t;

  logic [$bits(item_t)-1:0] items[Depth];
  pointer_t head_q, tail_q;
  count_t count_q;

  function automatic pointer_t after(pointer_t pointer);
    return pointer == pointer_t'(Depth - 1) ? '0 : pointer + 1'b1;
  endfunction

  assign room_o  = count_q != count_t'(Depth);
  assign valid_o = count_q != '0;
  assign item_o  = items[head_q];

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      head_q  <= '0;
      tail_q  <= '0;
      count_q <= '0;
    end else if (push_i || pop_i) begin
      NeverOverflows : assert (!push_i || room_o);
      NeverUnderflows : assert (!pop_i || valid_o);
      if (push_i) items[tail_q] <= item_i;
      if (push_i) tail_q <= after(tail_q);
      if (pop_i) head_q <= after(head_q);
      count_q <= count_q + count_t'(push_i) - count_t'(pop_i);
    end
  end
endmodule
