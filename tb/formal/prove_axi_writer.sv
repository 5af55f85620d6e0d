// Every announced burst gets exactly its beats, with WLAST on the last, even if the program stops in the middle; the
// beats that are then made up write nothing. Offers stay until they are taken, and neither channel waits for the other.
module prove_axi_writer
  import tpu_pkg::*;
(
  input logic        clk_i,
  input logic        resets_i,
  input logic        running_i,
  input logic        request_valid_i,
  input burst_t      request_i,
  input logic        beat_valid_i,
  input write_beat_t beat_i,
  input logic        aw_ready_i,
  input logic        w_ready_i,
  input logic        b_valid_i,
  input logic        b_error_i
);
  localparam int unsigned BeatBits = $bits(write_beat_t) + 1, Announced = 8;

  logic rst_ni, idle_o, moved_o, failed_o, request_ready_o, beat_ready_o, aw_valid_o, w_valid_o, w_last_o;
  burst_t aw_o;
  write_beat_t w_o;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_ni));
  tpu_axi_writer writer (.*);
  formal_offer #($bits(burst_t)) aw (clk_i, rst_ni, aw_valid_o, aw_ready_i, aw_o);
  formal_offer #(BeatBits) w (clk_i, rst_ni, w_valid_o, w_ready_i, {w_last_o, w_o});

  logic announces, addresses, writes, ends, failed_q;
  burst_t [1:0] requests;
  logic [Announced-1:0][7:0] lengths;
  struct packed {
    logic        last;
    write_beat_t beat;
  } [1:0] beats;
  logic [7:0] unaddressed, unfilled, unsent, filled_q;
  logic [9:0] addressed_q, written_q;  // Bursts that the memory has had on each channel, and not yet answered.

  assign announces = request_valid_i && request_ready_o;
  assign {addresses, writes} = {aw_valid_o && aw_ready_i, w_valid_o && w_ready_i};
  assign ends = filled_q == lengths[0];

  formal_queue #($bits(burst_t), 2) request_queue (clk_i, rst_ni, announces, request_i, addresses, requests, unaddressed);
  formal_queue #(8, Announced) length_queue (clk_i, rst_ni, announces, request_i.length, moved_o && ends, lengths, unfilled);
  formal_queue #(BeatBits, 2) beat_queue (
    clk_i, rst_ni, moved_o, {ends, beat_i.strobes & {$bits(beat_i.strobes){running_i}}, beat_i.data}, writes, beats, unsent
  );
  formal_fifo_state #($bits(burst_t), 2) request_state (
    rst_ni, writer.requests.items, writer.requests.head_q, writer.requests.tail_q, writer.requests.count_q, requests,
    unaddressed
  );
  formal_fifo_state #(8, Announced) length_state (
    rst_ni, writer.lengths.items, writer.lengths.head_q, writer.lengths.tail_q, writer.lengths.count_q, lengths, unfilled
  );
  formal_fifo_state #(BeatBits, 2) beat_state (
    rst_ni, writer.beats.items, writer.beats.head_q, writer.beats.tail_q, writer.beats.count_q, beats, unsent
  );

  always_ff @(posedge clk_i) begin
    if (moved_o) filled_q <= ends ? '0 : filled_q + 1'b1;
    addressed_q <= addressed_q + 10'(addresses) - 10'(b_valid_i);
    written_q <= written_q + 10'(writes && w_last_o) - 10'(b_valid_i);
    failed_q <= b_valid_i && b_error_i;
    if (!rst_ni) {filled_q, addressed_q, written_q, failed_q} <= '0;
  end

  always_comb begin
    if (rst_ni) begin
      assume (!b_valid_i || (addressed_q != 0 && written_q != 0));
      AddressesInOrder : assert (aw_valid_o == (unaddressed != 0) && (!aw_valid_o || aw_o == requests[0]));
      WritesInOrder : assert (w_valid_o == (unsent != 0) && (!w_valid_o || {w_last_o, w_o.strobes} == {beats[0].last, beats[0].beat.strobes}));
      for (int unsigned i = 0; i < $bits(w_o.strobes); i++) begin
        assert (w_o.data[8*i+:8] == (w_o.strobes[i] ? beats[0].beat.data[8*i+:8] : '0));
      end
      FillsOnlyAnnouncedBursts : assert (writer.beat_q == filled_q && (unfilled == 0 ? !moved_o && filled_q == 0 : filled_q <= lengths[0]));
      CompletesThemAfterTheProgram : assert (running_i || (!announces && moved_o == (unfilled != 0 && unsent != 2)));
      CountsEveryAddress : assert (addressed_q < 256 && 10'(writer.bursts_q) == addressed_q + 10'(unaddressed));
      CountsEveryLastBeat : assert (written_q < 256 && 10'(writer.bursts_q) == written_q + 10'(unfilled)
                                    + 10'(unsent > 0 && beats[0].last) + 10'(unsent > 1 && beats[1].last));
      IsIdleOnlyWhenAllIsAnswered : assert (idle_o == (addressed_q == 0 && unaddressed == 0));
      ReportsEachError : assert (failed_o == failed_q);
      WritesBeforeTheAddress : cover (written_q == 2 && addressed_q == 0);
      EndsAHalfWrittenBurst : cover (!running_i && moved_o && ends && filled_q == 2 && beats[0].beat.strobes != '0 && w_valid_o);
    end
  end
endmodule
