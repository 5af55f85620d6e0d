// The weights unit: reads tiles from the buffer into the weight FIFO, a row a cycle.
module tpu_weights
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_mxu_pkg::*;
  import tpu_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  issue_t      issue_i,
  output progress_t   progress_o,

  output access_t     read_o,
  input  logic        read_granted_i,
  input  row_t        read_data_i,

  output logic        valid_o,
  input  logic        ready_i,
  output weight_row_t row_o
);
  typedef struct packed {
    logic           ends_instruction;
    logic           ends_tile;
    source_format_t format;
  } tag_t;

  weights_fields_t fields_q;
  logic walking, walks, reader_ready;
  row_count_t [1:0] indices;
  logic [WeightsLoops-1:0] unused_first, last;
  logic [31:0] source;
  logic [WeightsGuards-1:0][31:0] guards, limits;

  always_ff @(posedge clk_i) begin
    if (issue_i.setting.valid) fields_q <= set_weights_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
  end

  tpu_walker #(
    .Loops(WeightsLoops), .Cursors(WeightsCursors), .Guards(WeightsGuards), .IndexBits($bits(row_count_t))
  ) walker (
    .clk_i, .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start), .valid_o(walking), .next_i(walks),
    .indices_o(indices), .first_o(unused_first), .last_o(last), .cursors_o(source), .guards_o(guards), .limits_o(limits)
  );

  span_t span;
  tag_t walked;
  logic bad_operand, unused_indices;

  assign walks = walking && reader_ready;
  assign unused_indices = ^indices[1];

  function automatic lanes_t active_lanes();
    if (!passes(guards[WeightsGuard0Guard], limits[WeightsGuard0Guard])) return '0;
    if (!passes(guards[WeightsGuard1Guard], limits[WeightsGuard1Guard])) return '0;
    return guarded_lanes(guards[WeightsColumnsGuard], limits[WeightsColumnsGuard], extent_t'(fields_q.lanes));
  endfunction

  always_comb begin
    span = 'x;
    walked = 'x;
    if (walks) begin
      walked = {&last, last[0], source_format(fields_q.element, fields_q.zero, active_lanes())};
      span = span_of(source, walked.format.lanes, element_size(fields_q.element));
    end

    bad_operand = 1'b0;
    if (walking) begin
      bad_operand = !is_operand(fields_q.element) || !is_between_one_and(fields_q.lanes, 10'(Array))
                 || indices[0] == row_count_t'(Array);
    end
  end

  tag_t tag;
  source_row_t bytes;
  logic outside, blocked, pushes, unused_idle;

  tpu_row_reader #(.tag_t(tag_t), .Bytes(SourceBytes)) reader (
    .clk_i, .rst_ni, .valid_i(walking), .ready_o(reader_ready), .span_i(span), .tag_i(walked), .outside_o(outside),
    .valid_o, .pop_i(pushes), .row_o(bytes), .tag_o(tag), .idle_o(unused_idle), .blocked_o(blocked),
    .read_o, .granted_i(read_granted_i), .data_i(read_data_i)
  );

  assign pushes = valid_o && ready_i;

  operands_t values;
  always_comb begin
    values = 'x;
    if (pushes) values = operands_of(bytes, tag.format);
  end

  assign row_o = '{is_float: tag.format.is_float, ends_tile: tag.ends_tile, values: values};
  assign progress_o = '{
    holds_operands: walking,
    finished: pushes && tag.ends_instruction,
    activity: pushes ? ActivityBusy : valid_o ? ActivityFifo : blocked ? ActivityBuffer : ActivitySetup,
    fault: bad_operand ? FaultOperand : outside ? FaultBufferRange : FaultNone,
    fault_ticket: issue_i.ticket
  };
endmodule
