// The sequencer and the nine units around the unified buffer. It runs one program from the end of its reset.
module tpu_core
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_mxu_pkg::*;
  import tpu_pkg::*;
(
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  launch_t                launch_i,
  output logic                   halted_o,
  output report_t                reports_o[UnitCount],

  output logic                   fetch_valid_o,
  input  logic                   fetch_ready_i,
  output burst_t                 fetch_o,
  input  logic                   fetched_valid_i,       // Port 0's beat belongs to fetch.

  output logic [MemoryPorts-1:0] load_valid_o,
  input  logic [MemoryPorts-1:0] load_ready_i,
  output burst_t                 loads_o[MemoryPorts],
  input  logic [MemoryPorts-1:0] loaded_valid_i,
  output logic [MemoryPorts-1:0] loaded_ready_o,
  input  read_beat_t             read_beats_i[MemoryPorts],

  output logic [MemoryPorts-1:0] store_valid_o,
  input  logic [MemoryPorts-1:0] store_ready_i,
  output burst_t                 stores_o[MemoryPorts],
  output logic [MemoryPorts-1:0] stored_valid_o,
  input  logic [MemoryPorts-1:0] stored_ready_i,
  output write_beat_t            write_beats_o[MemoryPorts],
  input  logic                   stores_answered_i,
  input  logic                   store_failed_i,

  output sending_t               sending_o,
  output parcel_t                outgoing_o,
  output receiving_t             receiving_o,
  input  parcel_t                incoming_i[LinkCount],
  input  link_state_t            links_i
);
  // ---- The unified buffer. Clients are in order of priority, and the DMA has one for each memory port ----

  // The activation stage reads little, and holds up the MXU if it waits. With two ports, the MXU shares the odd one
  // only with units that seldom work.
  localparam int unsigned ActivateReads = 0, MatrixReads = 1, WeightsReads = 2, SequencerReads = 3;
  localparam int unsigned VectorReads = 4, TransposeReads = 5, StoreReads = 6;
  localparam int unsigned SendReads = StoreReads + MemoryPorts, Readers = SendReads + 32'(HasLinks);
  localparam int unsigned ActivateWrites = 0, SequencerWrites = 1, TransposeWrites = 2, VectorWrites = 3;
  localparam int unsigned LoadWrites = 4;
  localparam int unsigned ReceiveWrites = LoadWrites + MemoryPorts, Writers = ReceiveWrites + 32'(HasLinks);

  access_t reads[Readers], writes[Writers];
  row_t read_data[Readers], write_data[Writers];
  logic [Readers-1:0] reads_granted;
  logic [Writers-1:0] writes_granted;

  tpu_buffer #(.Readers(Readers), .Writers(Writers)) buffer (
    .clk_i, .reads_i(reads), .reads_granted_o(reads_granted), .read_data_o(read_data),
    .writes_i(writes), .write_data_i(write_data), .writes_granted_o(writes_granted)
  );

  // ---- The sequencer, and the queues and semaphores that join the units ----

  logic word_valid, word_ready, word_outside, jump;
  word_t word;
  logic [31:0] word_pc, target;
  units_t push, room, idle;
  queued_t queued;
  semaphore_use_t [UnitCount-1:0] semaphore_uses;
  semaphore_state_t [UnitCount-1:0] semaphore_states;
  issue_t issues[1:UnitCount-1];
  progress_t progress[1:UnitCount-1];
  logic unused_push;

  tpu_fetch fetch (
    .clk_i, .rst_ni, .program_address_i(launch_i.program_address), .program_words_i(launch_i.program_words),
    .valid_o(word_valid), .ready_i(word_ready), .word_o(word), .pc_o(word_pc), .outside_o(word_outside),
    .jump_i(jump), .target_i(target),
    .request_valid_o(fetch_valid_o), .request_ready_i(fetch_ready_i), .request_o(fetch_o),
    .beat_valid_i(fetched_valid_i), .beat_i(read_beats_i[0].data)
  );

  tpu_sequencer sequencer (
    .clk_i, .rst_ni, .argument_i(launch_i.argument), .halted_o, .report_o(reports_o[0]),
    .fetched_valid_i(word_valid), .fetched_ready_o(word_ready), .fetched_i(word), .fetched_pc_i(word_pc),
    .fetched_outside_i(word_outside), .fetch_failed_i(fetched_valid_i && read_beats_i[0].error),
    .jump_o(jump), .target_o(target),
    .push_o(push), .queued_o(queued), .room_i(room), .units_idle_i(&idle && links_i.settled),
    .semaphores_o(semaphore_uses[0]), .semaphores_i(semaphore_states[0]),
    .read_o(reads[SequencerReads]), .read_granted_i(reads_granted[SequencerReads]),
    .read_data_i(read_data[SequencerReads]),
    .write_o(writes[SequencerWrites]), .write_data_o(write_data[SequencerWrites]),
    .write_granted_i(writes_granted[SequencerWrites])
  );

  // The sequencer has no queue of its own.
  assign {room[0], idle[0]} = '1;
  assign unused_push = push[0];

  for (genvar unit = 1; unit < UnitCount; unit++) begin : g_unit
    report_t report;
    semaphore_use_t uses;
    logic has_room, is_idle;

    tpu_unit_queue queue (
      .clk_i, .rst_ni, .room_o(has_room), .push_i(push[unit]), .word_i(queued), .idle_o(is_idle),
      .issue_o(issues[unit]), .progress_i(progress[unit]),
      .semaphores_o(uses), .semaphores_i(semaphore_states[unit]), .report_o(report)
    );

    // Nothing listens to the queue of a unit that the chip lacks, so synthesis removes it.
    assign {room[unit], idle[unit]} = PresentUnits[unit] ? {has_room, is_idle} : '1;
    assign {semaphore_uses[unit], reports_o[unit]} = PresentUnits[unit] ? {uses, report} : '0;
  end

  tpu_semaphores semaphores (.clk_i, .rst_ni, .uses_i(semaphore_uses), .states_o(semaphore_states));

  // ---- Load and store ----

  access_t load_writes[MemoryPorts], store_reads[MemoryPorts];
  row_t loaded_rows[MemoryPorts], stored_rows[MemoryPorts];

  for (genvar port = 0; port < MemoryPorts; port++) begin : g_port
    assign writes[LoadWrites+port] = load_writes[port];
    assign write_data[LoadWrites+port] = loaded_rows[port];
    assign reads[StoreReads+port] = store_reads[port];
    assign stored_rows[port] = read_data[StoreReads+port];
  end

  tpu_load load (
    .clk_i, .rst_ni, .issue_i(issues[int'(UnitLoad)]), .progress_o(progress[int'(UnitLoad)]),
    .window_address_i(launch_i.window_address), .window_bytes_i(launch_i.window_bytes),
    .request_valid_o(load_valid_o), .request_ready_i(load_ready_i), .requests_o(loads_o),
    .beat_valid_i(loaded_valid_i), .beat_ready_o(loaded_ready_o), .beats_i(read_beats_i),
    .writes_o(load_writes), .write_data_o(loaded_rows), .writes_granted_i(writes_granted[LoadWrites+:MemoryPorts])
  );

  tpu_store store (
    .clk_i, .rst_ni, .issue_i(issues[int'(UnitStore)]), .progress_o(progress[int'(UnitStore)]),
    .window_address_i(launch_i.window_address), .window_bytes_i(launch_i.window_bytes),
    .request_valid_o(store_valid_o), .request_ready_i(store_ready_i), .requests_o(stores_o),
    .beat_valid_o(stored_valid_o), .beat_ready_i(stored_ready_i), .beats_o(write_beats_o),
    .answered_i(stores_answered_i), .failed_i(store_failed_i),
    .reads_o(store_reads), .reads_granted_i(reads_granted[StoreReads+:MemoryPorts]), .read_data_i(stored_rows)
  );

  // ---- From weights and rows to sums, and back to the buffer ----

  logic weights_valid, weights_ready, drain_valid, drain_granted;
  weight_row_t weight_row;
  accumulator_t drain_row;
  sums_t drained;

  tpu_weights weights (
    .clk_i, .rst_ni, .issue_i(issues[int'(UnitWeights)]), .progress_o(progress[int'(UnitWeights)]),
    .read_o(reads[WeightsReads]), .read_granted_i(reads_granted[WeightsReads]), .read_data_i(read_data[WeightsReads]),
    .valid_o(weights_valid), .ready_i(weights_ready), .row_o(weight_row)
  );

  tpu_matrix matrix (
    .clk_i, .rst_ni, .issue_i(issues[int'(UnitMatrix)]), .progress_o(progress[int'(UnitMatrix)]),
    .read_o(reads[MatrixReads]), .read_granted_i(reads_granted[MatrixReads]), .read_data_i(read_data[MatrixReads]),
    .weights_valid_i(weights_valid), .weights_ready_o(weights_ready), .weights_i(weight_row),
    .drain_valid_i(drain_valid), .drain_granted_o(drain_granted), .drain_row_i(drain_row), .drained_o(drained)
  );

  tpu_activate activate (
    .clk_i, .rst_ni, .issue_i(issues[int'(UnitActivate)]), .progress_o(progress[int'(UnitActivate)]),
    .drain_valid_o(drain_valid), .drain_granted_i(drain_granted), .drain_row_o(drain_row), .drained_i(drained),
    .read_o(reads[ActivateReads]), .read_granted_i(reads_granted[ActivateReads]),
    .read_data_i(read_data[ActivateReads]),
    .write_o(writes[ActivateWrites]), .write_data_o(write_data[ActivateWrites]),
    .write_granted_i(writes_granted[ActivateWrites])
  );

  // ---- From the buffer to the buffer ----

  tpu_vector vector (
    .clk_i, .rst_ni, .issue_i(issues[int'(UnitVector)]), .progress_o(progress[int'(UnitVector)]),
    .read_o(reads[VectorReads]), .read_granted_i(reads_granted[VectorReads]), .read_data_i(read_data[VectorReads]),
    .write_o(writes[VectorWrites]), .write_data_o(write_data[VectorWrites]),
    .write_granted_i(writes_granted[VectorWrites])
  );

  if (Transposer) begin : g_transposer
    tpu_transpose transpose (
      .clk_i, .rst_ni, .issue_i(issues[int'(UnitTranspose)]), .progress_o(progress[int'(UnitTranspose)]),
      .read_o(reads[TransposeReads]), .read_granted_i(reads_granted[TransposeReads]),
      .read_data_i(read_data[TransposeReads]),
      .write_o(writes[TransposeWrites]), .write_data_o(write_data[TransposeWrites]),
      .write_granted_i(writes_granted[TransposeWrites])
    );
  end else begin : g_no_transposer
    logic unused_grants;
    assign unused_grants = ^{reads_granted[TransposeReads], writes_granted[TransposeWrites]};
    assign {progress[int'(UnitTranspose)], reads[TransposeReads], writes[TransposeWrites]} = '0;
    assign write_data[TransposeWrites] = 'x;
  end

  // ---- To and from the neighbours ----

  if (HasLinks) begin : g_links
    tpu_send send (
      .clk_i, .rst_ni, .issue_i(issues[int'(UnitSend)]), .progress_o(progress[int'(UnitSend)]),
      .read_o(reads[SendReads]), .read_granted_i(reads_granted[SendReads]), .read_data_i(read_data[SendReads]),
      .room_i(links_i.room), .fault_i(links_i.send_fault), .sending_o, .parcel_o(outgoing_o)
    );

    tpu_receive receive (
      .clk_i, .rst_ni, .issue_i(issues[int'(UnitReceive)]), .progress_o(progress[int'(UnitReceive)]),
      .write_o(writes[ReceiveWrites]), .write_data_o(write_data[ReceiveWrites]),
      .write_granted_i(writes_granted[ReceiveWrites]),
      .arrived_i(links_i.arrived), .fault_i(links_i.receive_fault), .receiving_o, .parcels_i(incoming_i)
    );
  end else begin : g_no_links
    logic unused_links;
    assign unused_links = ^{links_i, incoming_i[0]};
    assign {progress[int'(UnitSend)], progress[int'(UnitReceive)], sending_o, outgoing_o, receiving_o} = '0;
  end
endmodule
