// Fetches the program ahead of the sequencer, a word a cycle. A ring holds the words to come and some that
// have just run, so that a short loop costs no memory traffic. It reads whole bursts, up to the one that holds
// the program's last word.
module tpu_fetch
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic [31:0] program_address_i,
  input  logic [31:0] program_words_i,

  output logic        valid_o,
  input  logic        ready_i,
  output word_t       word_o,
  output logic [31:0] pc_o,
  output logic        outside_o,        // `pc_o` is outside the program, and there is no word.
  input  logic        jump_i,
  input  logic [31:0] target_i,

  output logic        request_valid_o,
  input  logic        request_ready_i,
  output burst_t      request_o,
  input  logic        beat_valid_i,     // Always taken: the ring has room for all that was asked for.
  input  beat_t       beat_i
);
  localparam int unsigned WordBytes = $bits(word_t) / 8;
  localparam int unsigned BeatWords = PortBytes / WordBytes;
  localparam int unsigned BurstWords = BeatWords > 16 ? BeatWords : 16;
  localparam int unsigned RingWords = QueueWords > 32 ? 2 * QueueWords : 64;
  localparam int unsigned RingBeats = RingWords / BeatWords;
  localparam int unsigned LookaheadWords = RingWords / 2;

  typedef logic [ProgramBits:0] position_t;
  typedef logic [$clog2(RingBeats)-1:0] slot_t;

  // The ring holds the words from `oldest_q` up to `arrived_q`, and has asked for those up to `asked_q`.
  position_t oldest_q, arrived_q, asked_q, position;
  logic [31:0] pc_q;
  logic outside, present, elsewhere, reads, asks;
  word_t [BeatWords-1:0] beat;

  assign position = position_t'(pc_q);
  assign outside = pc_q >= program_words_i || pc_q >> ProgramBits != '0;
  assign present = position >= oldest_q && position < arrived_q;
  assign elsewhere = position < oldest_q || position >= asked_q + position_t'(BurstWords);
  assign reads = (present || outside) && (!valid_o || ready_i);

  assign request_valid_o = !outside && !elsewhere && 32'(asked_q) < program_words_i
                        && asked_q < position + position_t'(LookaheadWords);
  assign request_o = '{address: program_address_i + 32'(asked_q) * WordBytes, length: 8'(BurstWords / BeatWords - 1)};
  assign asks = request_valid_o && request_ready_i;

  tpu_ram #(.Depth(RingBeats), .Width($bits(beat_t))) ring (
    .clk_i,
    .read_i(reads),
    .read_address_i(slot_t'(pc_q / BeatWords)),
    .read_data_o(beat),
    .write_i(beat_valid_i),
    .write_address_i(slot_t'(32'(arrived_q) / BeatWords)),
    .write_strobes_i(1'b1),
    .write_data_i(beat_i)
  );
  assign word_o = beat[pc_o%BeatWords];

  always_ff @(posedge clk_i) begin
    if (beat_valid_i) arrived_q <= arrived_q + position_t'(BeatWords);
    if (asks) begin
      asked_q <= asked_q + position_t'(BurstWords);
      if (asked_q - oldest_q == position_t'(RingWords)) oldest_q <= oldest_q + position_t'(BurstWords);
    end
    // After a far jump the ring starts afresh, once the words that are no longer wanted have arrived.
    if (elsewhere && !outside && arrived_q == asked_q) begin
      {oldest_q, arrived_q, asked_q} <= {3{position & ~position_t'(BurstWords - 1)}};
    end

    if (ready_i) valid_o <= 1'b0;
    if (reads) begin
      valid_o <= 1'b1;
      outside_o <= outside;
      pc_o <= pc_q;
      pc_q <= pc_q + 1;
    end
    if (jump_i) begin
      valid_o <= 1'b0;
      pc_q <= target_i;
    end

    if (!rst_ni) begin
      {oldest_q, arrived_q, asked_q} <= '0;
      valid_o <= 1'b0;
      pc_q <= '0;
    end
  end
endmodule
