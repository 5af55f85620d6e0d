// The activation stage: drains the accumulators into the buffer, a row a cycle. Each of the channels' parameter
// arrays costs one more cycle whenever the channels change.
module tpu_activate
  import tpu_activate_pkg::*;
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_mxu_pkg::*;
  import tpu_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  issue_t       issue_i,
  output progress_t    progress_o,

  output logic         drain_valid_o,
  input  logic         drain_granted_i,
  output accumulator_t drain_row_o,
  input  sums_t        drained_i,

  output access_t      read_o,
  input  logic         read_granted_i,
  input  row_t         read_data_i,
  output access_t      write_o,
  output row_t         write_data_o,
  input  logic         write_granted_i
);
  typedef struct packed {
    accumulator_t row;
    parcel_t      parcel;
    span_t        target;
  } tag_t;

  logic clk, running_q;

  tpu_clock_gate gate (
    .clk_i, .enable_i(!rst_ni || issue_i.setting.valid || issue_i.start || running_q), .clk_o(clk)
  );

  // ---- Walking the loops ----

  activate_fields_t fields_q;
  logic walking, walks;
  logic [1:0] unused_indices;
  logic [ActivateLoops-1:0] unused_first, unused_last;
  logic [ActivateCursors-1:0][31:0] cursors;
  logic [31:0] channel, channels;

  always_ff @(posedge clk) begin
    if (issue_i.setting.valid) fields_q <= set_activate_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
  end

  tpu_walker #(.Loops(ActivateLoops), .Cursors(ActivateCursors), .Guards(ActivateGuards)) walker (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start), .valid_o(walking), .next_i(walks),
    .indices_o(unused_indices), .first_o(unused_first), .last_o(unused_last),
    .cursors_o(cursors), .guards_o(channel), .limits_o(channels)
  );

  function automatic logic has_legal_operands();
    return is_storable(fields_q.element) && is_between_one_and(fields_q.lanes, 10'(Rescalers))
        && 32'(fields_q.scaling) < (is_float(fields_q.element) ? 1 : ScalingCount);
  endfunction

  // ---- An iteration becomes a parcel of sums, after one for each array that must be read again ----

  logic [3:0] owed_q;  // Bit c: a parcel of cargo c is still to be sent.
  logic knows_channel_q;
  position_t channel_q;
  address_t target_q;
  lanes_t lanes_q;
  accumulator_t row_q;
  logic [$clog2(Array)-1:0] column_q;
  fault_e walk_fault_q;
  cargo_e cargo;
  span_t source;
  logic reader_ready;

  assign cargo = owed_q[CargoBiases] ? CargoBiases : owed_q[CargoMultipliers] ? CargoMultipliers
               : owed_q[CargoExponents] ? CargoExponents : CargoSums;
  assign walks = walking && (owed_q == '0 || (reader_ready && cargo == CargoSums));

  always_ff @(posedge clk) begin
    if (reader_ready) owed_q[cargo] <= 1'b0;
    if (walks) begin
      automatic lanes_t lanes = guarded_lanes(channel, channels, extent_t'(fields_q.lanes));
      lanes_q <= lanes;
      target_q <= address_of(cursors[ActivateTargetCursor]);
      row_q <= accumulator_t'(cursors[ActivateAccumulatorCursor]);
      column_q <= $bits(column_q)'(cursors[ActivateColumnCursor]);
      channel_q <= position_t'(channel);
      knows_channel_q <= lanes.low < lanes.high;
      if (lanes.low < lanes.high) begin
        automatic logic changes = !knows_channel_q || position_t'(channel) != channel_q;
        owed_q[CargoSums] <= 1'b1;
        owed_q[CargoBiases] <= changes && fields_q.biased;
        owed_q[CargoMultipliers] <= changes && fields_q.scaling == ScalingChannel;
        owed_q[CargoExponents] <= changes && fields_q.scaling == ScalingChannel;
        if (cursors[ActivateAccumulatorCursor] >= AccumulatorRows) walk_fault_q <= FaultAccumulatorRange;
        if (cursors[ActivateColumnCursor] >= Array) walk_fault_q <= FaultOperand;
      end
    end
    if (issue_i.start) begin
      knows_channel_q <= 1'b0;
      if (!has_legal_operands()) walk_fault_q <= FaultOperand;
    end
    if (!rst_ni) begin
      owed_q <= '0;
      walk_fault_q <= FaultNone;
    end
  end

  always_comb begin
    automatic logic in_words = owed_q[CargoBiases] || owed_q[CargoMultipliers];
    automatic logic [31:0] array = owed_q[CargoBiases] ? fields_q.biases : in_words ? fields_q.multipliers : fields_q.exponents;
    source = span_of(array + (32'(channel_q) << (in_words ? 2 : 0)), lanes_q, {in_words, 1'b0});
    if (cargo == CargoSums) source.high = '0;
  end

  // ---- Reading, computing and writing ----

  tag_t tag;
  values_t parameters, result;
  logic has_parcel, carries_sums, sends, result_valid, writer_room;
  logic read_outside, write_outside, reader_idle, writer_idle, blocked;

  tpu_row_reader #(.tag_t(tag_t), .Bytes(4 * Rescalers)) reader (
    .clk_i(clk), .rst_ni, .valid_i(owed_q != '0), .ready_o(reader_ready), .span_i(source),
    .tag_i({row_q, cargo, column_q, span_of(32'(signed'(target_q)), lanes_q, element_size(fields_q.element))}),
    .outside_o(read_outside), .valid_o(has_parcel), .pop_i(sends), .row_o(parameters), .tag_o(tag),
    .idle_o(reader_idle), .blocked_o(blocked), .read_o, .granted_i(read_granted_i), .data_i(read_data_i)
  );

  assign carries_sums = tag.parcel.cargo == CargoSums;
  assign drain_valid_o = has_parcel && carries_sums && writer_room;
  assign drain_row_o = tag.row;
  assign sends = has_parcel && (!carries_sums || (writer_room && drain_granted_i));

  tpu_requantizer requantizer (
    .clk_i(clk), .rst_ni, .fields_i(fields_q), .valid_i(sends), .parcel_i(tag.parcel), .parameters_i(parameters),
    .sums_i(drained_i), .valid_o(result_valid), .row_o(result)
  );

  tpu_row_writer #(.Bytes(4 * Rescalers), .Places(10)) writer (
    .clk_i(clk), .rst_ni, .room_o(writer_room), .reserve_i(sends && carries_sums), .span_i(tag.target),
    .outside_o(write_outside), .push_i(result_valid), .row_i(result), .idle_o(writer_idle),
    .write_o, .data_o(write_data_o), .granted_i(write_granted_i)
  );

  logic finishes;

  assign finishes = running_q && !walking && owed_q == '0 && reader_idle && writer_idle;
  always_ff @(posedge clk) running_q <= rst_ni && (issue_i.start || (running_q && !finishes));

  assign progress_o = '{
    holds_operands: running_q,
    finished: finishes,
    activity: sends && carries_sums ? ActivityBusy : blocked || (has_parcel && !sends) ? ActivityBuffer : ActivitySetup,
    fault: walk_fault_q != FaultNone ? walk_fault_q : read_outside || write_outside ? FaultBufferRange : FaultNone,
    fault_ticket: issue_i.ticket
  };
endmodule
