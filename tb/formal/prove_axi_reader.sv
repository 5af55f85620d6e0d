// The read channels offer each request once and in order, under its own ID, and hold it until it is taken. Each beat
// goes to the side that asked. The port is idle exactly when no burst is unfinished, and then asks for nothing.
module prove_axi_reader
  import tpu_pkg::*;
(
  input logic       clk_i,
  input logic       resets_i,
  input logic       running_i,
  input logic       fetch_valid_i,
  input burst_t     fetch_i,
  input logic       load_valid_i,
  input burst_t     load_i,
  input logic       loaded_ready_i,
  input logic       ar_ready_i,
  input logic       r_valid_i,
  input logic       r_id_i,
  input read_beat_t r_i
);
  localparam int unsigned RequestBits = $bits(burst_t) + 1, BeatBits = $bits(read_beat_t) + 1;

  logic rst_ni, idle_o, moved_o, fetch_ready_o, load_ready_o, fetched_valid_o, loaded_valid_o;
  logic ar_valid_o, ar_id_o, r_ready_o;
  read_beat_t beat_o;
  burst_t ar_o;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_ni));
  tpu_axi_reader reader (.*);
  formal_offer #(RequestBits) ar (clk_i, rst_ni, ar_valid_o, ar_ready_i, {ar_id_o, ar_o});

  logic fetches, loads, asks, answers;
  logic [1:0][RequestBits-1:0] requests;
  struct packed {
    logic       id;
    read_beat_t beat;
  } [1:0] beats;
  logic [7:0] waiting, arrived;
  logic [9:0] at_memory_q, unfinished;

  assign {fetches, loads} = {fetch_valid_i && fetch_ready_o, load_valid_i && load_ready_o};
  assign {asks, answers} = {ar_valid_o && ar_ready_i, r_valid_i && r_ready_o};
  assign unfinished = 10'(waiting) + at_memory_q + 10'(arrived > 0 && beats[0].beat.last)
                    + 10'(arrived > 1 && beats[1].beat.last);

  formal_queue #(RequestBits, 2) request_queue (
    clk_i, rst_ni, fetches || loads, fetches ? {1'b1, fetch_i} : {1'b0, load_i}, asks, requests, waiting
  );
  formal_queue #(BeatBits, 2) beat_queue (clk_i, rst_ni, answers, {r_id_i, r_i}, moved_o, beats, arrived);
  formal_fifo_state #(RequestBits, 2) request_state (
    rst_ni, reader.requests.items, reader.requests.head_q, reader.requests.tail_q, reader.requests.count_q, requests, waiting
  );
  formal_fifo_state #(BeatBits, 2) beat_state (
    rst_ni, reader.beats.items, reader.beats.head_q, reader.beats.tail_q, reader.beats.count_q, beats, arrived
  );

  always_ff @(posedge clk_i) at_memory_q <= rst_ni ? at_memory_q + 10'(asks) - 10'(answers && r_i.last) : '0;

  always_comb begin
    if (rst_ni) begin
      assume (!r_valid_i || at_memory_q != 0);
      TakesOneAtATime : assert (!(fetches && loads) && (running_i || !(fetches || loads)));
      LoadsWaitOnlyForFetch : assert (load_ready_o == (fetch_ready_o && !fetch_valid_i));
      AsksInOrder : assert (ar_valid_o == (waiting != 0) && (!ar_valid_o || {ar_id_o, ar_o} == requests[0]));
      PassesBeatsOnById : assert ({fetched_valid_o, loaded_valid_o} == (arrived == 0 ? 2'b00 : {beats[0].id, !beats[0].id}));
      ChangesNoBeat : assert (arrived == 0 || beat_o == beats[0].beat);
      DrainsAfterTheProgram : assert (running_i || moved_o == (arrived != 0));
      CountsEveryBurst : assert (at_memory_q < 256 && 10'(reader.bursts_q) == unfinished && idle_o == (unfinished == 0));
      DrainsTheLastOfSeveralBursts : cover (!running_i && unfinished == 3 && moved_o && beat_o.last);
    end
  end
endmodule
