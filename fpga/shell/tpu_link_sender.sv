// Adds a CRC to each reply and stuffs it: a run of up to 254 bytes that are not zero waits in a FIFO
// until its length is known, and then follows that length.
module tpu_link_sender
  import tpu_link_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         valid_i,
  output logic         ready_o,
  input  link_symbol_t symbol_i,
  output logic         valid_o,
  input  logic         ready_i,
  output logic [7:0]   data_o
);
  enum logic [2:0] {Take, Store, SendLength, SendRun, SendZero} state_q;
  link_symbol_t symbol_q;
  logic [31:0] crc_q;
  logic [7:0] length_q, stored;  // The length counts itself.
  logic [LinkCrcBytes:0] tail_q;  // A bit for each byte of the CRC that is still to come, and one for the end.
  logic stores, has_stored, empty, unused_room;

  assign ready_o = state_q == Take && !tail_q[0];
  assign stores = state_q == Store && !symbol_q.ends && symbol_q.data != '0;
  assign valid_o = state_q == SendLength || state_q == SendZero || (state_q == SendRun && has_stored);
  assign data_o = state_q == SendLength ? length_q : state_q == SendRun && has_stored ? stored : '0;

  tpu_deep_fifo #(.item_t(logic [7:0]), .Depth(256)) run (
    .clk_i, .rst_ni, .room_o(unused_room), .push_i(stores), .item_i(symbol_q.data), .valid_o(has_stored),
    .pop_i(state_q == SendRun && has_stored && ready_i), .item_o(stored), .empty_o(empty)
  );

  always_ff @(posedge clk_i) begin
    case (state_q)
      Take: begin
        if (tail_q[0]) begin
          symbol_q <= '{ends: !tail_q[1], data: ~crc_q[7:0]};
          crc_q <= {8'hff, crc_q[31:8]};  // Which leaves it ready for the next frame.
          tail_q <= tail_q >> 1;
          state_q <= Store;
        end else if (valid_i && symbol_i.ends) begin
          tail_q <= '1;
        end else if (valid_i) begin
          symbol_q <= symbol_i;
          crc_q <= link_crc(crc_q, symbol_i.data);
          state_q <= Store;
        end
      end
      Store: begin
        if (stores) length_q <= length_q + 1'b1;
        state_q <= stores && length_q != 8'd254 ? Take : SendLength;
      end
      SendLength: if (ready_i) state_q <= SendRun;
      SendRun: begin
        length_q <= 8'd1;
        if (empty) state_q <= symbol_q.ends ? SendZero : Take;
      end
      default: if (ready_i) state_q <= Take;
    endcase

    if (!rst_ni) begin
      state_q <= Take;
      crc_q <= '1;
      length_q <= 8'd1;
      {symbol_q, tail_q} <= '0;
    end
  end
endmodule
