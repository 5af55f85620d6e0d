// Copies from the buffer to the links. An instruction finishes once the links hold its last bytes, so the next one
// begins while those still cross.
module tpu_send
  import tpu_buffer_pkg::*;
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic      clk_i,
  input  logic      rst_ni,
  input  issue_t    issue_i,
  output progress_t progress_o,

  output access_t   read_o,
  input  logic      read_granted_i,
  input  row_t      read_data_i,

  input  links_t    room_i,
  input  fault_e    fault_i,
  output sending_t  sending_o,
  output parcel_t   parcel_o
);
  typedef struct packed {
    link_e   link;
    ending_t ending;
  } tag_t;

  send_fields_t fields_q;
  logic clk, running_q, cutting, waits, reserves, reader_ready, reader_idle, has_row, outside, blocked, finishes;
  links_t wanted, pushes_q;
  link_e link;
  span_t span;
  ending_t ending;
  tag_t tag;
  parcel_data_t row;

  tpu_clock_gate gate (
    .clk_i, .enable_i(!rst_ni || issue_i.setting.valid || issue_i.start || running_q), .clk_o(clk)
  );

  tpu_ici_runs runs (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start), .bytes_i(fields_q),
    .busy_o(cutting), .waits_o(waits), .wanted_o(wanted), .ready_i(room_i), .buffer_ready_i(reader_ready),
    .moves_o(reserves), .link_o(link), .span_o(span), .ending_o(ending)
  );

  tpu_row_reader #(.tag_t(tag_t), .Bytes(ParcelBytes)) reader (
    .clk_i(clk), .rst_ni, .valid_i(reserves), .ready_o(reader_ready), .span_i(span), .tag_i({link, ending}),
    .outside_o(outside), .valid_o(has_row), .pop_i(has_row), .row_o(row), .tag_o(tag), .idle_o(reader_idle),
    .blocked_o(blocked), .read_o, .granted_i(read_granted_i), .data_i(read_data_i)
  );

  assign finishes = running_q && !cutting && reader_idle;
  assign sending_o = '{wanted: wanted, reserves: links_t'(reserves) << link, pushes: pushes_q};

  always_ff @(posedge clk) begin
    if (issue_i.setting.valid) fields_q <= set_send_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
    running_q <= rst_ni && (issue_i.start || (running_q && !finishes));
    pushes_q <= '0;
    if (has_row && rst_ni) begin
      pushes_q <= links_t'(1) << tag.link;
      // Bytes past the run's end do not leave the chip.
      parcel_o <= '{ending: tag.ending, data: row & ~({8 * ParcelBytes{1'b1}} << 8 * bytes_of(tag.ending))};
    end
  end

  assign progress_o = '{
    holds_operands: running_q,
    finished: finishes,
    activity: blocked ? ActivityBuffer : waits ? ActivityLink : ActivityBusy,
    fault: outside ? FaultBufferRange : fault_i,
    fault_ticket: issue_i.ticket
  };
endmodule
