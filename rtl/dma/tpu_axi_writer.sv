// The write channels of one AXI4 port. It outlives a program: once `running_i` drops, it completes the bursts
// that it has announced with beats that write nothing.
module tpu_axi_writer
  import tpu_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        running_i,
  output logic        idle_o,
  output logic        moved_o,          // A beat is taken.
  output logic        failed_o,         // Comes with the last change of `idle_o`, or before it.

  input  logic        request_valid_i,
  output logic        request_ready_o,
  input  burst_t      request_i,
  input  logic        beat_valid_i,
  output logic        beat_ready_o,
  input  write_beat_t beat_i,

  output logic        aw_valid_o,
  input  logic        aw_ready_i,
  output burst_t      aw_o,
  output logic        w_valid_o,
  input  logic        w_ready_i,
  output logic        w_last_o,
  output write_beat_t w_o,
  input  logic        b_valid_i,        // Always taken.
  input  logic        b_error_i
);
  // Enough to cover the buffer's latency with bursts of one beat.
  localparam int unsigned AnnouncedBursts = 8;

  logic [7:0] bursts_q, beat_q, length;
  logic request_room, length_room, beat_room, announces, owes_beats, ends_burst;
  burst_t next_request;
  write_beat_t beat, next_beat;
  logic clk, next_is_last;

  tpu_clock_gate gate (.clk_i, .enable_i(!rst_ni || request_valid_i || !idle_o || failed_o), .clk_o(clk));

  assign request_ready_o = running_i && request_room && length_room && bursts_q != '1;
  assign announces = request_valid_i && request_ready_o;
  assign beat_ready_o = owes_beats && beat_room;
  assign moved_o = beat_ready_o && (beat_valid_i || !running_i);
  assign ends_burst = beat_q == length;
  assign beat = '{strobes: running_i ? beat_i.strobes : '0, data: beat_i.data};
  assign idle_o = bursts_q == '0;

  tpu_fifo #(.item_t(burst_t)) requests (
    .clk_i(clk), .rst_ni, .room_o(request_room), .push_i(announces), .item_i(request_i),
    .valid_o(aw_valid_o), .pop_i(aw_valid_o && aw_ready_i), .item_o(next_request)
  );

  tpu_fifo #(.item_t(logic [7:0]), .Depth(AnnouncedBursts)) lengths (
    .clk_i(clk), .rst_ni, .room_o(length_room), .push_i(announces), .item_i(request_i.length),
    .valid_o(owes_beats), .pop_i(moved_o && ends_burst), .item_o(length)
  );

  tpu_fifo #(.item_t(logic [$bits(write_beat_t):0])) beats (
    .clk_i(clk), .rst_ni, .room_o(beat_room), .push_i(moved_o), .item_i({ends_burst, beat}),
    .valid_o(w_valid_o), .pop_i(w_valid_o && w_ready_i), .item_o({next_is_last, next_beat})
  );

  // What AXI gives no meaning is zero, so that neither stale data nor an unknown value leaves the chip.
  assign aw_o = aw_valid_o ? next_request : '0;

  always_comb begin
    {w_last_o, w_o} = '0;
    if (w_valid_o) begin
      {w_last_o, w_o} = {next_is_last, next_beat};
      if (!(&next_beat.strobes)) begin
        for (int unsigned i = 0; i < $bits(next_beat.strobes); i++) if (!next_beat.strobes[i]) w_o.data[8*i+:8] = '0;
      end
    end
  end

  always_ff @(posedge clk) begin
    if (moved_o) beat_q <= ends_burst ? '0 : beat_q + 1'b1;
    bursts_q <= bursts_q + 8'(announces) - 8'(b_valid_i);
    failed_o <= b_valid_i && b_error_i;
    if (!rst_ni) begin
      beat_q <= '0;
      bursts_q <= '0;
      failed_o <= 1'b0;
    end
  end
endmodule
