// What induction must be told of a tpu_fifo: its ring holds a formal_queue's items.
module formal_fifo_state #(
  parameter int unsigned Bits  = 1,
  parameter int unsigned Depth = 2
) (
  input logic                       rst_ni,
  input logic [Bits-1:0]            ring_i[Depth],
  input logic [$clog2(Depth)-1:0]   head_i,
  input logic [$clog2(Depth)-1:0]   tail_i,
  input logic [$clog2(Depth+1)-1:0] used_i,
  input logic [Depth-1:0][Bits-1:0] items_i,
  input logic [7:0]                 count_i
);
  function automatic logic [7:0] past_head(logic [7:0] places);
    logic [7:0] place = 8'(head_i) + places;
    return place < 8'(Depth) ? place : place - 8'(Depth);
  endfunction

  always_comb begin
    if (rst_ni) begin
      assert (8'(used_i) == count_i && 8'(head_i) < 8'(Depth) && 8'(tail_i) == past_head(count_i));
      for (int unsigned i = 0; i < Depth; i++) begin
        assert (8'(i) >= count_i || ring_i[$clog2(Depth)'(past_head(8'(i)))] == items_i[i]);
      end
    end
  end
endmodule
