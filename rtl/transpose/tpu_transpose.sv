// The transposer: turns blocks within the buffer. It reads one block, a row a cycle, while it writes the one before.
module tpu_transpose
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_lane_pkg::*;
  import tpu_pkg::*;
(
  input  logic      clk_i,
  input  logic      rst_ni,
  input  issue_t    issue_i,
  output progress_t progress_o,

  output access_t   read_o,
  input  logic      read_granted_i,
  input  row_t      read_data_i,
  output access_t   write_o,
  output row_t      write_data_o,
  input  logic      write_granted_i
);
  typedef logic [$clog2(RowWords)-1:0] side_t;
  typedef struct packed {
    side_t       row;
    logic        ends_block;
    logic [31:0] target;
  } tag_t;

  logic clk, running_q;

  tpu_clock_gate gate (
    .clk_i, .enable_i(!rst_ni || issue_i.setting.valid || issue_i.start || running_q), .clk_o(clk)
  );

  transpose_fields_t fields_q;
  logic [1:0] size;
  logic illegal_q;

  assign size = element_size(fields_q.element);

  always_ff @(posedge clk) begin
    if (issue_i.setting.valid) fields_q <= set_transpose_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
    illegal_q <= rst_ni && issue_i.start && (fields_q.element == ElementIndex
        || !is_between_one_and(fields_q.rows, 10'(RowWords)) || !is_between_one_and(fields_q.columns, 10'(RowWords)));
  end

  // ---- Reading blocks ----

  logic walking, reader_ready, reads_last;
  logic [1:0] unused_indices;
  logic [TransposeLoops-1:0] unused_first, unused_last;
  logic [TransposeCursors-1:0][31:0] cursors;
  logic [31:0] unused_guards, unused_limits, source_offset_q;
  side_t row_q;

  tpu_walker #(.Loops(TransposeLoops), .Cursors(TransposeCursors)) walker (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start),
    .valid_o(walking), .next_i(walking && reader_ready && reads_last),
    .indices_o(unused_indices), .first_o(unused_first), .last_o(unused_last),
    .cursors_o(cursors), .guards_o(unused_guards), .limits_o(unused_limits)
  );

  assign reads_last = row_q == side_t'(fields_q.rows) - 1'b1;

  always_ff @(posedge clk) begin
    if (walking && reader_ready) begin
      row_q <= reads_last ? '0 : row_q + 1'b1;
      source_offset_q <= reads_last ? '0 : source_offset_q + fields_q.source_pitch;
    end
    if (!rst_ni) {row_q, source_offset_q} <= '0;
  end

  tag_t tag;
  row_t source_row;
  logic has_row, fills, read_outside, reader_idle, blocked;

  tpu_row_reader #(.tag_t(tag_t), .Bytes(RowBytes)) reader (
    .clk_i(clk), .rst_ni, .valid_i(walking), .ready_o(reader_ready),
    .span_i(span_of(cursors[TransposeSourceCursor] + source_offset_q, lanes_t'(extent_t'(fields_q.columns)), size)),
    .tag_i({row_q, reads_last, cursors[TransposeTargetCursor]}), .outside_o(read_outside),
    .valid_o(has_row), .pop_i(fills), .row_o(source_row), .tag_o(tag), .idle_o(reader_idle), .blocked_o(blocked),
    .read_o, .granted_i(read_granted_i), .data_i(read_data_i)
  );

  // ---- Turning them ----

  logic [1:0] full_q, readable_q, turning_q;
  logic [1:0][31:0] targets_q;
  logic [31:0] target_offset_q;
  logic filling_q, emptying_q, empties, empties_last, writer_room;
  side_t column_q;
  row_t turned_row;

  // A row reaches its block a cycle later, so it may come along with the read of that block's last column.
  assign fills = has_row && (!full_q[filling_q] || (empties && empties_last));
  assign empties = full_q[emptying_q] && readable_q[emptying_q] && writer_room;
  assign empties_last = column_q == side_t'(fields_q.columns) - 1'b1;

  tpu_corner_turn blocks (
    .clk_i(clk), .size_i(size), .write_i(fills), .write_block_i(filling_q), .row_i(tag.row), .elements_i(source_row),
    .read_i(empties), .read_block_i(emptying_q), .column_i(column_q), .elements_o(turned_row)
  );

  always_ff @(posedge clk) begin
    readable_q <= full_q;
    turning_q <= {turning_q[0], empties};
    if (empties) begin
      column_q <= empties_last ? '0 : column_q + 1'b1;
      target_offset_q <= empties_last ? '0 : target_offset_q + fields_q.target_pitch;
      if (empties_last) begin
        full_q[emptying_q] <= 1'b0;
        emptying_q <= !emptying_q;
      end
    end
    if (fills && tag.ends_block) begin
      full_q[filling_q] <= 1'b1;
      targets_q[filling_q] <= tag.target;
      filling_q <= !filling_q;
    end
    if (!rst_ni) {full_q, turning_q, filling_q, emptying_q, column_q, target_offset_q} <= '0;
  end

  // ---- Writing them ----

  logic finishes, write_outside, writer_idle;

  tpu_row_writer #(.Bytes(RowBytes), .Places(4)) writer (
    .clk_i(clk), .rst_ni, .room_o(writer_room), .reserve_i(empties),
    .span_i(span_of(targets_q[emptying_q] + target_offset_q, lanes_t'(extent_t'(fields_q.rows)), size)),
    .outside_o(write_outside), .push_i(turning_q[1]), .row_i(turned_row), .idle_o(writer_idle),
    .write_o, .data_o(write_data_o), .granted_i(write_granted_i)
  );

  assign finishes = running_q && !walking && reader_idle && full_q == '0 && writer_idle;
  always_ff @(posedge clk) running_q <= rst_ni && (issue_i.start || (running_q && !finishes));

  assign progress_o = '{
    holds_operands: running_q,
    finished: finishes,
    activity: fills || empties ? ActivityBusy : blocked || !writer_room ? ActivityBuffer : ActivitySetup,
    fault: illegal_q ? FaultOperand : read_outside || write_outside ? FaultBufferRange : FaultNone,
    fault_ticket: issue_i.ticket
  };
endmodule
