// Both kinds of FIFO give what was pushed, all of it and in order, and have room exactly while they are not full.
module prove_fifos (
  input logic       clk_i,
  input logic       resets_i,
  input logic       pushes_i,
  input logic       pops_i,
  input logic [3:0] item_i
);
  logic rst_n;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_n));

  for (genvar depth = 2; depth <= 5; depth++) begin : g_shallow
    logic room, valid, push, pop, was_full_q;
    logic [3:0] item;
    logic [depth-1:0][3:0] items;
    logic [7:0] count;

    assign {push, pop} = {pushes_i && room, pops_i && valid};

    tpu_fifo #(.item_t(logic [3:0]), .Depth(depth)) fifo (
      .clk_i, .rst_ni(rst_n), .room_o(room), .push_i(push), .item_i, .valid_o(valid), .pop_i(pop), .item_o(item)
    );
    formal_queue #(4, depth) model (
      .clk_i, .rst_ni(rst_n), .push_i(push), .item_i, .pop_i(pop), .items_o(items), .count_o(count)
    );
    formal_fifo_state #(4, depth) state (rst_n, fifo.items, fifo.head_q, fifo.tail_q, fifo.count_q, items, count);

    always_ff @(posedge clk_i) was_full_q <= rst_n && (was_full_q || !room);

    always_comb begin
      if (rst_n) begin
        GivesTheOldest : assert (valid == (count != 0) && (!valid || item == items[0]));
        HasRoomUntilFull : assert (room == (count != depth));
        FillsAndEmpties : cover (was_full_q && !valid);
      end
    end
  end

  for (genvar depth = 2; depth <= 4; depth *= 2) begin : g_deep
    typedef logic [$clog2(depth)-1:0] pointer_t;

    logic room, valid, empty, push, pop, was_full_q, was_hidden_q;
    logic [3:0] item;
    logic [depth:0][3:0] items;  // The head has a register of its own.
    logic [7:0] count, stored;

    assign {push, pop} = {pushes_i && room, pops_i && valid};
    assign stored = count - 8'(valid);

    tpu_deep_fifo #(.item_t(logic [3:0]), .Depth(depth)) fifo (
      .clk_i, .rst_ni(rst_n), .room_o(room), .push_i(push), .item_i, .valid_o(valid), .pop_i(pop), .item_o(item),
      .empty_o(empty)
    );
    formal_queue #(4, depth + 1) model (
      .clk_i, .rst_ni(rst_n), .push_i(push), .item_i, .pop_i(pop), .items_o(items), .count_o(count)
    );

    always_ff @(posedge clk_i) begin
      was_full_q <= rst_n && (was_full_q || count == depth + 1);
      was_hidden_q <= rst_n && !empty && !valid;
    end

    always_comb begin
      if (rst_n) begin
        GivesTheOldest : assert (empty == (count == 0) && (!valid || (!empty && item == items[0])));
        ShowsItACycleLater : assert (!was_hidden_q || valid);
        HasRoomUntilFull : assert (stored <= depth && room == (stored != depth));
        FillsAndEmpties : cover (was_full_q && empty);
        // For induction.
        assert (fifo.stored_q == (stored != 0) && fifo.write_q == pointer_t'(fifo.read_q + stored));
        for (int unsigned i = 0; i < depth; i++) begin
          assert (8'(i) >= stored || fifo.ram.words[pointer_t'(fifo.read_q + i)] == items[i+32'(valid)]);
        end
      end
    end
  end
endmodule
