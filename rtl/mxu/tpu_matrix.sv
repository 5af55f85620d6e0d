// The matrix unit: streams buffer rows through the MXU into the accumulators, a row a cycle.
// Each row carries all that it needs, so an instruction follows the last one into the array without waiting.
module tpu_matrix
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

  output access_t      read_o,
  input  logic         read_granted_i,
  input  row_t         read_data_i,

  input  logic         weights_valid_i,
  output logic         weights_ready_o,
  input  weight_row_t  weights_i,

  input  logic         drain_valid_i,
  output logic         drain_granted_o,
  input  accumulator_t drain_row_i,
  output sums_t        drained_o
);
  typedef struct packed {
    ticket_t        ticket;
    row_count_t     taps;
    logic           takes_tile;
    logic           ends_tile;
    destination_t   destination;
    source_format_t format;
  } tag_t;

  // ---- Walking the loops ----

  matrix_fields_t fields_q;
  logic walking, reader_ready;
  logic [1:0] unused_indices;
  logic [MatrixLoops-1:0] first, last;
  logic [MatrixCursors-1:0][31:0] cursors;
  logic [MatrixGuards-1:0][31:0] guards, limits;

  always_ff @(posedge clk_i) begin
    if (issue_i.setting.valid) fields_q <= set_matrix_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
  end

  tpu_walker #(.Loops(MatrixLoops), .Cursors(MatrixCursors), .Guards(MatrixGuards)) walker (
    .clk_i, .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start), .valid_o(walking), .next_i(walking && reader_ready),
    .indices_o(unused_indices), .first_o(first), .last_o(last), .cursors_o(cursors), .guards_o(guards), .limits_o(limits)
  );

  span_t span;
  tag_t walked;
  fault_e walk_fault;

  function automatic logic both_pass(int unsigned one, int unsigned other);
    return passes(guards[one], limits[one]) && passes(guards[other], limits[other]);
  endfunction

  function automatic logic has_legal_operands();
    return is_operand(fields_q.element) && is_between_one_and(fields_q.lanes, 10'(Array))
        && fields_q.taps <= 10'(Array) && (fields_q.taps == '0 || fields_q.element != ElementBf16);
  endfunction

  function automatic tag_t describe_row();
    logic [MatrixLoops-1:0] outer_loops = '1 << fields_q.tile_loops;
    lanes_t lanes = guarded_lanes(guards[MatrixColumnsGuard], limits[MatrixColumnsGuard], extent_t'(fields_q.lanes));
    destination_t destination = '{
      ends_instruction: &last,
      kept: both_pass(MatrixKeep0Guard, MatrixKeep1Guard),
      adds: fields_q.accumulate || (fields_q.reduce & ~first) != '0,
      row: accumulator_t'(cursors[MatrixAccumulatorCursor])
    };
    return '{
      ticket: issue_i.ticket,
      taps: row_count_t'(fields_q.taps),
      takes_tile: &(first | outer_loops),
      ends_tile: &(last | outer_loops),
      destination: destination,
      format: source_format(fields_q.element, fields_q.zero, both_pass(MatrixGuard0Guard, MatrixGuard1Guard) ? lanes : '0)
    };
  endfunction

  always_comb begin
    walked = 'x;
    walk_fault = FaultNone;
    if (walking) begin
      walked = describe_row();
      if (walked.destination.kept && cursors[MatrixAccumulatorCursor] >= AccumulatorRows) begin
        walk_fault = FaultAccumulatorRange;
      end
      if (!has_legal_operands()) walk_fault = FaultOperand;
    end
  end
  assign span = span_of(cursors[MatrixSourceCursor], walked.format.lanes, 2'(walked.format.is_float));

  tag_t tag;
  source_row_t bytes;
  logic has_row, feeds, outside, blocked, unused_idle;

  tpu_row_reader #(.tag_t(tag_t), .Bytes(SourceBytes)) reader (
    .clk_i, .rst_ni, .valid_i(walking), .ready_o(reader_ready), .span_i(span), .tag_i(walked), .outside_o(outside),
    .valid_o(has_row), .pop_i(feeds), .row_o(bytes), .tag_o(tag), .idle_o(unused_idle), .blocked_o(blocked),
    .read_o, .granted_i(read_granted_i), .data_i(read_data_i)
  );

  // ---- Feeding the array ----

  mode_t mode_q, mode;
  logic filtering_q;  // Within a filter's tile, where a gap in the rows would be taken for a row of zeros.
  row_count_t gap_q;  // The zero rows that still have to follow a filter's tile.
  logic tile_staged, tile_is_float, fifo_wants_step, array_empty, sums_valid, accumulators_ready;
  logic lacks_tile, wrong_tile, can_feed, stalled, steps;

  assign mode = '{is_float: tag.format.is_float, taps: tag.taps};
  assign lacks_tile = has_row && tag.takes_tile && !tile_staged;
  assign wrong_tile = has_row && tag.takes_tile && tile_staged && tile_is_float != mode.is_float;
  assign can_feed = has_row && mode == mode_q && gap_q == '0 && !lacks_tile && !wrong_tile;
  assign stalled = (sums_valid && !accumulators_ready) || (filtering_q && !has_row);
  assign steps = !stalled && (can_feed || !array_empty || fifo_wants_step);
  assign feeds = !stalled && can_feed;

  always_ff @(posedge clk_i) begin
    if (has_row && array_empty) mode_q <= mode;
    if (feeds) begin
      filtering_q <= mode.taps != '0 && !tag.ends_tile;
      gap_q <= mode.taps != '0 && tag.ends_tile ? mode.taps - 1'b1 : '0;
    end else if (steps && gap_q != '0) begin
      gap_q <= gap_q - 1'b1;
    end
    if (!rst_ni) {mode_q, filtering_q, gap_q} <= '0;
  end

  operands_t weights;
  column_sums_t sums;
  destination_t destination, next_destination;
  logic load, finished;

  tpu_weight_fifo weight_fifo (
    .clk_i, .rst_ni, .valid_i(weights_valid_i), .ready_o(weights_ready_o), .row_i(weights_i),
    .wants_step_o(fifo_wants_step), .step_i(steps), .load_o(load), .weights_o(weights),
    .staged_o(tile_staged), .staged_float_o(tile_is_float), .swap_i(can_feed && tag.takes_tile)
  );

  tpu_mxu mxu (
    .clk_i, .rst_ni, .step_i(steps), .mode_i(mode_q), .load_i(load), .weights_i(weights),
    .valid_i(can_feed), .swap_i(can_feed && tag.takes_tile), .row_i(bytes), .format_i(tag.format),
    .destination_i(tag.destination), .empty_o(array_empty), .valid_o(sums_valid), .sums_o(sums),
    .destination_o(destination), .next_destination_o(next_destination)
  );

  tpu_accumulators accumulators (
    .clk_i, .rst_ni, .valid_i(sums_valid), .destination_i(destination), .next_i(next_destination),
    .ready_o(accumulators_ready), .take_i(sums_valid && !stalled), .is_float_i(mode_q.is_float), .sums_i(sums),
    .finished_o(finished), .drain_valid_i, .drain_granted_o, .drain_row_i, .drained_o
  );

  assign progress_o = '{
    holds_operands: walking,
    finished: finished,
    activity: feeds ? ActivityBusy : lacks_tile ? ActivityFifo : blocked || stalled ? ActivityBuffer : ActivitySetup,
    fault: wrong_tile ? FaultOperand : walk_fault != FaultNone ? walk_fault : outside ? FaultBufferRange : FaultNone,
    fault_ticket: wrong_tile ? tag.ticket : issue_i.ticket
  };
endmodule
