// The vector unit: runs a short program of steps on each row of a loop nest, from the buffer to the buffer.
module tpu_vector
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
  import tpu_vector_pkg::*;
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
  logic clk, running_q;

  tpu_clock_gate gate (
    .clk_i, .enable_i(!rst_ni || issue_i.setting.valid || issue_i.start || running_q), .clk_o(clk)
  );

  vector_fields_t fields_q;
  formats_t formats_q;

  always_ff @(posedge clk) begin
    if (issue_i.setting.valid) begin
      fields_q <= set_vector_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
      if (32'(issue_i.setting.operand) / VectorFormats == VectorFormatsOperand / VectorFormats) begin
        formats_q[stream_t'(issue_i.setting.operand)] <= issue_i.setting.value[$bits(stream_format_t)-1:0];
      end
    end
  end

  task_t decoded, next_task;
  span_t source;
  vector_t loaded, result;
  logic stepping, illegal, decoded_valid, reader_ready, has_task, slot_ready, lacks_room, issues, result_valid;
  logic writer_room, read_outside, write_outside, reader_idle, lanes_idle, writer_idle, blocked;

  tpu_vector_steps stepper (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start),
    .lanes_i(fields_q.lanes), .reduce_i(fields_q.reduce), .formats_i(formats_q),
    .busy_o(stepping), .illegal_o(illegal),
    .valid_o(decoded_valid), .ready_i(reader_ready), .task_o(decoded), .source_o(source)
  );

  tpu_row_reader #(.tag_t(task_t), .Bytes(4 * VectorLanes)) reader (
    .clk_i(clk), .rst_ni, .valid_i(decoded_valid), .ready_o(reader_ready), .span_i(source), .tag_i(decoded),
    .outside_o(read_outside), .valid_o(has_task), .pop_i(issues), .row_o(loaded), .tag_o(next_task),
    .idle_o(reader_idle), .blocked_o(blocked), .read_o, .granted_i(read_granted_i), .data_i(read_data_i)
  );

  assign lacks_room = has_task && next_task.effect.stores && !writer_room;
  assign issues = has_task && slot_ready && !lacks_room;

  tpu_vector_lanes lanes (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .formats_i(formats_q),
    .fill_i(fields_q.fill), .low_i(fields_q.low), .high_i(fields_q.high),
    .task_i(next_task), .ready_o(slot_ready), .push_i(issues), .row_i(loaded), .idle_o(lanes_idle),
    .valid_o(result_valid), .row_o(result)
  );

  tpu_row_writer #(.Bytes(4 * VectorLanes), .Places(9)) writer (
    .clk_i(clk), .rst_ni, .room_o(writer_room), .reserve_i(issues && next_task.effect.stores), .span_i(next_task.target),
    .outside_o(write_outside), .push_i(result_valid), .row_i(result), .idle_o(writer_idle),
    .write_o, .data_o(write_data_o), .granted_i(write_granted_i)
  );

  logic finishes;

  assign finishes = running_q && !stepping && reader_idle && lanes_idle && writer_idle;
  always_ff @(posedge clk) running_q <= rst_ni && (issue_i.start || (running_q && !finishes));

  assign progress_o = '{
    holds_operands: running_q,
    finished: finishes,
    activity: issues ? ActivityBusy : blocked || lacks_room ? ActivityBuffer : ActivitySetup,
    fault: illegal ? FaultOperand : read_outside || write_outside ? FaultBufferRange : FaultNone,
    fault_ticket: issue_i.ticket
  };
endmodule
