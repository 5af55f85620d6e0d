// The sequencer with its fetch, the units' queues and the semaphores. The bench plays the units, the buffer
// and device memory. Entry 0 of the units' pins is unused.
module tb_sequencer
  import tpu_buffer_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic [31:0] program_address_i,
  input  logic [31:0] program_words_i,
  input  logic [31:0] argument_i,
  output logic        halted_o,
  output logic [7:0]  fault_o,
  output logic [31:0] pc_o,
  output logic [7:0]  activities_o[UnitCount],
  output logic        marks_o[UnitCount],

  output logic        sets_o[UnitCount],
  output logic [7:0]  operands_o[UnitCount],
  output logic [31:0] values_o[UnitCount],
  output logic        starts_o[UnitCount],
  input  logic        holds_operands_i[UnitCount],
  input  logic        finished_i[UnitCount],

  input  logic [31:0] reads_allowed_i,
  output logic [63:0] reads_o[1],
  input  row_t        read_data_i[1],
  input  logic [31:0] writes_allowed_i,
  output logic [63:0] writes_o[1],
  output row_t        write_data_o[1],

  output logic        ar_valid_o[1],
  input  logic        ar_ready_i[1],
  output logic        ar_id_o[1],
  output logic [31:0] ar_address_o[1],
  output logic [7:0]  ar_length_o[1],
  input  logic        r_valid_i[1],
  output logic        r_ready_o[1],
  input  logic        r_id_i[1],
  input  logic        r_error_i[1],
  input  logic        r_last_i[1],
  input  beat_t       r_data_i[1]
);
  // ---- Fetch ----

  logic asks, may_ask, fetched, word_valid, word_ready, word_outside, jump;
  burst_t request;
  read_beat_t beat;
  word_t word;
  logic [31:0] word_pc, target;
  logic [4:0] unused_flags;

  tpu_axi_reader reader (
    .clk_i, .rst_ni, .running_i(1'b1), .idle_o(unused_flags[0]), .moved_o(unused_flags[1]),
    .fetch_valid_i(asks), .fetch_ready_o(may_ask), .fetch_i(request), .fetched_valid_o(fetched), .beat_o(beat),
    .load_valid_i(1'b0), .load_ready_o(unused_flags[2]), .load_i('0),
    .loaded_valid_o(unused_flags[3]), .loaded_ready_i(1'b0),
    .ar_valid_o(ar_valid_o[0]), .ar_ready_i(ar_ready_i[0]), .ar_id_o(ar_id_o[0]),
    .ar_o({ar_address_o[0], ar_length_o[0]}),
    .r_valid_i(r_valid_i[0]), .r_ready_o(r_ready_o[0]), .r_id_i(r_id_i[0]), .r_i({r_error_i[0], r_last_i[0], r_data_i[0]})
  );

  tpu_fetch fetch (
    .clk_i, .rst_ni, .program_address_i, .program_words_i,
    .valid_o(word_valid), .ready_i(word_ready), .word_o(word), .pc_o(word_pc), .outside_o(word_outside),
    .jump_i(jump), .target_i(target), .request_valid_o(asks), .request_ready_i(may_ask), .request_o(request),
    .beat_valid_i(fetched), .beat_i(beat.data)
  );

  // ---- The sequencer ----

  units_t push, room, idle;
  queued_t queued;
  semaphore_use_t [UnitCount-1:0] uses;
  semaphore_state_t [UnitCount-1:0] states;
  report_t reports[UnitCount];
  access_t reads[1], writes[1];
  logic read_granted, write_granted;

  tpu_sequencer sequencer (
    .clk_i, .rst_ni, .argument_i, .halted_o, .report_o(reports[0]),
    .fetched_valid_i(word_valid), .fetched_ready_o(word_ready), .fetched_i(word), .fetched_pc_i(word_pc),
    .fetched_outside_i(word_outside), .fetch_failed_i(fetched && beat.error), .jump_o(jump), .target_o(target),
    .push_o(push), .queued_o(queued), .room_i(room), .units_idle_i(&idle),
    .semaphores_o(uses[0]), .semaphores_i(states[0]),
    .read_o(reads[0]), .read_granted_i(read_granted), .read_data_i(read_data_i[0]),
    .write_o(writes[0]), .write_data_o(write_data_o[0]), .write_granted_i(write_granted)
  );

  tb_buffer_ports readers (.accesses_i(reads), .granted_o(read_granted), .allowed_i(reads_allowed_i), .spans_o(reads_o));

  tb_buffer_ports writers (
    .accesses_i(writes), .granted_o(write_granted), .allowed_i(writes_allowed_i), .spans_o(writes_o)
  );

  tpu_semaphores semaphores (.clk_i, .rst_ni, .uses_i(uses), .states_o(states));

  assign fault_o = 8'(reports[0].fault);
  assign pc_o = reports[0].pc;
  assign {room[0], idle[0]} = '1;
  assign {sets_o[0], operands_o[0], values_o[0], starts_o[0]} = '0;
  assign unused_flags[4] = ^{push[0], beat.last};

  // ---- Queues ----

  for (genvar unit = 0; unit < UnitCount; unit++) begin : g_unit
    assign activities_o[unit] = 8'(reports[unit].activity);
    assign marks_o[unit] = reports[unit].mark;

    if (unit != 0) begin : g_queue
      issue_t issue;
      progress_t progress;

      tpu_unit_queue queue (
        .clk_i, .rst_ni, .room_o(room[unit]), .push_i(push[unit]), .word_i(queued), .idle_o(idle[unit]),
        .issue_o(issue), .progress_i(progress),
        .semaphores_o(uses[unit]), .semaphores_i(states[unit]), .report_o(reports[unit])
      );

      assign {sets_o[unit], operands_o[unit], values_o[unit]} = issue.setting;
      assign starts_o[unit] = issue.start;
      assign progress = '{
        holds_operands: holds_operands_i[unit],
        finished: finished_i[unit],
        activity: ActivityBusy,
        fault: FaultNone,
        fault_ticket: issue.ticket
      };
    end
  end
endmodule
