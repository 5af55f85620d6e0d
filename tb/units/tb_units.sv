// The units that need no neighbour, each behind its own queue, with nothing between them but the weights' way into the MXU.
// The bench plays the sequencer, the buffer, device memory, and both ends of the accumulators' drain port.
module tb_units
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_mxu_pkg::*;
  import tpu_pkg::*;
#(
  localparam int unsigned Readers = 5 + MemoryPorts,
  localparam int unsigned Writers = 3 + MemoryPorts
) (
  input  logic                 clk_i,
  input  logic                 rst_ni,
  input  logic                 running_i,  // Low holds the units in reset, but not the AXI ports.
  output logic [31:0]          parameters_o[ParameterCount],
  input  logic [31:0]          window_address_i,
  input  logic [31:0]          window_bytes_i,

  input  logic                 word_valid_i,
  output logic                 word_ready_o,
  input  word_t                word_i,     // A `set` or a `run`. No semaphore ever holds it up.
  input  pc_t                  pc_i,
  output logic                 idle_o,
  output logic                 bus_idle_o,
  output logic [7:0]           activities_o[UnitCount],
  output logic [7:0]           faults_o[UnitCount],
  output logic [31:0]          fault_pcs_o[UnitCount],

  input  logic [31:0]          reads_allowed_i,
  output logic [63:0]          reads_o[Readers],
  input  row_t                 read_data_i[Readers],
  input  logic [31:0]          writes_allowed_i,
  output logic [63:0]          writes_o[Writers],
  output row_t                 write_data_o[Writers],

  input  logic                 mxu_drain_valid_i,
  output logic                 mxu_drain_granted_o,
  input  logic [31:0]          mxu_drain_row_i,
  output logic [31:0]          mxu_drained_o[Array],
  output logic                 activate_drain_valid_o,
  input  logic                 activate_drain_granted_i,
  output logic [31:0]          activate_drain_row_o,
  input  logic [31:0]          activate_drained_i[Array],

  output logic                 ar_valid_o[MemoryPorts],
  input  logic                 ar_ready_i[MemoryPorts],
  output logic                 ar_id_o[MemoryPorts],
  output logic [31:0]          ar_address_o[MemoryPorts],
  output logic [7:0]           ar_length_o[MemoryPorts],
  input  logic                 r_valid_i[MemoryPorts],
  output logic                 r_ready_o[MemoryPorts],
  input  logic                 r_id_i[MemoryPorts],
  input  logic                 r_error_i[MemoryPorts],
  input  logic                 r_last_i[MemoryPorts],
  input  beat_t                r_data_i[MemoryPorts],
  output logic                 aw_valid_o[MemoryPorts],
  input  logic                 aw_ready_i[MemoryPorts],
  output logic [31:0]          aw_address_o[MemoryPorts],
  output logic [7:0]           aw_length_o[MemoryPorts],
  output logic                 w_valid_o[MemoryPorts],
  input  logic                 w_ready_i[MemoryPorts],
  output logic                 w_last_o[MemoryPorts],
  output beat_t                w_data_o[MemoryPorts],
  output logic [PortBytes-1:0] w_strobes_o[MemoryPorts],
  input  logic                 b_valid_i[MemoryPorts],
  output logic                 b_ready_o[MemoryPorts],
  input  logic                 b_error_i[MemoryPorts]
);
  for (genvar number = 0; number < ParameterCount; number++) begin : g_parameter
    assign parameters_o[number] = Parameters[number];
  end

  logic runs;
  assign runs = rst_ni && running_i;

  // ---- Queues ----

  issue_t issues[1:UnitCount-1];
  progress_t progress[1:UnitCount-1];
  units_t room, idle;
  queued_t queued;
  logic unused_registers;

  assign queued = '{
    sets: word_i.opcode == OpcodeSet,
    runs: word_i.opcode == OpcodeRun,
    operand: word_i.operand,
    value: word_i.value,
    pc: pc_i
  };
  assign unused_registers = ^{word_i.rd, word_i.ra, word_i.rb};
  assign word_ready_o = room[$clog2(UnitCount)'(word_i.unit)];
  assign idle_o = &idle;
  assign {room[0], idle[0]} = '1;
  // These need a neighbour, so whole pods test them.
  assign {progress[int'(UnitSend)], progress[int'(UnitReceive)]} = '0;
  assign {activities_o[0], faults_o[0], fault_pcs_o[0]} = '0;

  for (genvar unit = 1; unit < UnitCount; unit++) begin : g_unit
    semaphore_use_t unused_semaphores;
    report_t report;
    logic unused_mark;

    tpu_unit_queue queue (
      .clk_i, .rst_ni(runs), .room_o(room[unit]), .push_i(word_valid_i && room[unit] && 32'(word_i.unit) == unit),
      .word_i(queued), .idle_o(idle[unit]), .issue_o(issues[unit]), .progress_i(progress[unit]),
      .semaphores_o(unused_semaphores), .semaphores_i('{signalled: '1, full: '0}), .report_o(report)
    );

    assign activities_o[unit] = 8'(report.activity);
    assign faults_o[unit] = 8'(report.fault);
    assign fault_pcs_o[unit] = report.pc;
    assign unused_mark = report.mark;
  end

  // ---- Buffer ports ----

  localparam int unsigned Activate = 0, Vector = 1, Transpose = 2, Weights = 3, Matrix = 4;
  localparam int unsigned StoreReads = 5, LoadWrites = 3;

  access_t reads[Readers], writes[Writers];
  logic [Readers-1:0] reads_granted;
  logic [Writers-1:0] writes_granted;

  tb_buffer_ports #(.Clients(Readers)) readers (
    .accesses_i(reads), .granted_o(reads_granted), .allowed_i(reads_allowed_i), .spans_o(reads_o)
  );

  tb_buffer_ports #(.Clients(Writers)) writers (
    .accesses_i(writes), .granted_o(writes_granted), .allowed_i(writes_allowed_i), .spans_o(writes_o)
  );

  // ---- The MXU and the activation stage ----

  logic weights_valid, weights_ready, unused_row;
  weight_row_t weight_row;
  accumulator_t drain_row;
  sums_t mxu_sums, activate_sums;

  for (genvar lane = 0; lane < Array; lane++) begin : g_lane
    assign mxu_drained_o[lane] = mxu_sums[lane];
    assign activate_sums[lane] = activate_drained_i[lane];
  end
  assign activate_drain_row_o = 32'(drain_row);
  assign unused_row = ^(mxu_drain_row_i / AccumulatorRows);

  tpu_weights weights (
    .clk_i, .rst_ni(runs), .issue_i(issues[int'(UnitWeights)]), .progress_o(progress[int'(UnitWeights)]),
    .read_o(reads[Weights]), .read_granted_i(reads_granted[Weights]), .read_data_i(read_data_i[Weights]),
    .valid_o(weights_valid), .ready_i(weights_ready), .row_o(weight_row)
  );

  tpu_matrix matrix (
    .clk_i, .rst_ni(runs), .issue_i(issues[int'(UnitMatrix)]), .progress_o(progress[int'(UnitMatrix)]),
    .read_o(reads[Matrix]), .read_granted_i(reads_granted[Matrix]), .read_data_i(read_data_i[Matrix]),
    .weights_valid_i(weights_valid), .weights_ready_o(weights_ready), .weights_i(weight_row),
    .drain_valid_i(mxu_drain_valid_i), .drain_granted_o(mxu_drain_granted_o),
    .drain_row_i(accumulator_t'(mxu_drain_row_i)), .drained_o(mxu_sums)
  );

  tpu_activate activate (
    .clk_i, .rst_ni(runs), .issue_i(issues[int'(UnitActivate)]), .progress_o(progress[int'(UnitActivate)]),
    .drain_valid_o(activate_drain_valid_o), .drain_granted_i(activate_drain_granted_i), .drain_row_o(drain_row),
    .drained_i(activate_sums),
    .read_o(reads[Activate]), .read_granted_i(reads_granted[Activate]), .read_data_i(read_data_i[Activate]),
    .write_o(writes[Activate]), .write_data_o(write_data_o[Activate]), .write_granted_i(writes_granted[Activate])
  );

  // ---- From the buffer to the buffer ----

  tpu_vector vector (
    .clk_i, .rst_ni(runs), .issue_i(issues[int'(UnitVector)]), .progress_o(progress[int'(UnitVector)]),
    .read_o(reads[Vector]), .read_granted_i(reads_granted[Vector]), .read_data_i(read_data_i[Vector]),
    .write_o(writes[Vector]), .write_data_o(write_data_o[Vector]), .write_granted_i(writes_granted[Vector])
  );

  tpu_transpose transpose (
    .clk_i, .rst_ni(runs), .issue_i(issues[int'(UnitTranspose)]), .progress_o(progress[int'(UnitTranspose)]),
    .read_o(reads[Transpose]), .read_granted_i(reads_granted[Transpose]), .read_data_i(read_data_i[Transpose]),
    .write_o(writes[Transpose]), .write_data_o(write_data_o[Transpose]), .write_granted_i(writes_granted[Transpose])
  );

  // ---- Load and store, with their AXI ports ----

  logic [MemoryPorts-1:0] load_valid, load_ready, loaded_valid, loaded_ready, reads_idle;
  logic [MemoryPorts-1:0] store_valid, store_ready, stored_valid, stored_ready, writes_idle, writes_failed;
  burst_t loads[MemoryPorts], stores[MemoryPorts];
  read_beat_t read_beats[MemoryPorts];
  write_beat_t write_beats[MemoryPorts];
  access_t load_writes[MemoryPorts], store_reads[MemoryPorts];
  row_t loaded_rows[MemoryPorts], stored_rows[MemoryPorts];

  assign bus_idle_o = &{reads_idle, writes_idle};

  tpu_load load (
    .clk_i, .rst_ni(runs), .issue_i(issues[int'(UnitLoad)]), .progress_o(progress[int'(UnitLoad)]),
    .window_address_i, .window_bytes_i,
    .request_valid_o(load_valid), .request_ready_i(load_ready), .requests_o(loads),
    .beat_valid_i(loaded_valid), .beat_ready_o(loaded_ready), .beats_i(read_beats),
    .writes_o(load_writes), .write_data_o(loaded_rows), .writes_granted_i(writes_granted[LoadWrites+:MemoryPorts])
  );

  tpu_store store (
    .clk_i, .rst_ni(runs), .issue_i(issues[int'(UnitStore)]), .progress_o(progress[int'(UnitStore)]),
    .window_address_i, .window_bytes_i,
    .request_valid_o(store_valid), .request_ready_i(store_ready), .requests_o(stores),
    .beat_valid_o(stored_valid), .beat_ready_i(stored_ready), .beats_o(write_beats),
    .answered_i(&writes_idle), .failed_i(|writes_failed),
    .reads_o(store_reads), .reads_granted_i(reads_granted[StoreReads+:MemoryPorts]), .read_data_i(stored_rows)
  );

  for (genvar port = 0; port < MemoryPorts; port++) begin : g_port
    logic [3:0] unused_flags;

    assign writes[LoadWrites+port] = load_writes[port];
    assign write_data_o[LoadWrites+port] = loaded_rows[port];
    assign reads[StoreReads+port] = store_reads[port];
    assign stored_rows[port] = read_data_i[StoreReads+port];
    assign b_ready_o[port] = 1'b1;

    tpu_axi_reader reader (
      .clk_i, .rst_ni, .running_i, .idle_o(reads_idle[port]), .moved_o(unused_flags[0]),
      .fetch_valid_i(1'b0), .fetch_ready_o(unused_flags[1]), .fetch_i('0), .fetched_valid_o(unused_flags[2]),
      .load_valid_i(load_valid[port]), .load_ready_o(load_ready[port]), .load_i(loads[port]),
      .loaded_valid_o(loaded_valid[port]), .loaded_ready_i(loaded_ready[port]), .beat_o(read_beats[port]),
      .ar_valid_o(ar_valid_o[port]), .ar_ready_i(ar_ready_i[port]), .ar_id_o(ar_id_o[port]),
      .ar_o({ar_address_o[port], ar_length_o[port]}),
      .r_valid_i(r_valid_i[port]), .r_ready_o(r_ready_o[port]), .r_id_i(r_id_i[port]),
      .r_i({r_error_i[port], r_last_i[port], r_data_i[port]})
    );

    tpu_axi_writer writer (
      .clk_i, .rst_ni, .running_i, .idle_o(writes_idle[port]), .moved_o(unused_flags[3]),
      .failed_o(writes_failed[port]),
      .request_valid_i(store_valid[port]), .request_ready_o(store_ready[port]), .request_i(stores[port]),
      .beat_valid_i(stored_valid[port]), .beat_ready_o(stored_ready[port]), .beat_i(write_beats[port]),
      .aw_valid_o(aw_valid_o[port]), .aw_ready_i(aw_ready_i[port]), .aw_o({aw_address_o[port], aw_length_o[port]}),
      .w_valid_o(w_valid_o[port]), .w_ready_i(w_ready_i[port]), .w_last_o(w_last_o[port]),
      .w_o({w_strobes_o[port], w_data_o[port]}), .b_valid_i(b_valid_i[port]), .b_error_i(b_error_i[port])
    );
  end
endmodule
