// Copies from the links to the buffer. The receiver says where, so a neighbour can write nowhere else.
module tpu_receive
  import tpu_buffer_pkg::*;
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic       clk_i,
  input  logic       rst_ni,
  input  issue_t     issue_i,
  output progress_t  progress_o,

  output access_t    write_o,
  output row_t       write_data_o,
  input  logic       write_granted_i,

  input  links_t     arrived_i,
  input  fault_e     fault_i,
  output receiving_t receiving_o,
  input  parcel_t    parcels_i[LinkCount]
);
  receive_fields_t fields_q;
  logic clk, running_q, cutting, waits, pops, popped_q, writer_room, writer_idle, outside, finishes;
  links_t wanted, mismatched_q;
  link_e link, link_q;
  span_t span;
  ending_t ending, ending_q;
  parcel_t parcel;

  tpu_clock_gate gate (
    .clk_i, .enable_i(!rst_ni || issue_i.setting.valid || issue_i.start || running_q), .clk_o(clk)
  );

  tpu_ici_runs runs (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start), .bytes_i(fields_q),
    .busy_o(cutting), .waits_o(waits), .wanted_o(wanted), .ready_i(arrived_i), .buffer_ready_i(writer_room),
    .moves_o(pops), .link_o(link), .span_o(span), .ending_o(ending)
  );

  tpu_row_writer #(.Bytes(ParcelBytes), .Places(4)) writer (
    .clk_i(clk), .rst_ni, .room_o(writer_room), .reserve_i(pops), .span_i(span), .outside_o(outside),
    .push_i(popped_q), .row_i(parcel.data), .idle_o(writer_idle),
    .write_o, .data_o(write_data_o), .granted_i(write_granted_i)
  );

  assign finishes = running_q && !cutting && writer_idle && mismatched_q == '0;
  assign receiving_o = '{wanted: wanted, pops: links_t'(pops) << link, mismatched: mismatched_q};

  always_comb begin
    parcel = 'x;
    if (popped_q) parcel = parcels_i[link_q];
  end

  always_ff @(posedge clk) begin
    if (issue_i.setting.valid) fields_q <= set_receive_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
    running_q <= issue_i.start || (running_q && !finishes);
    popped_q <= pops;
    if (pops) {link_q, ending_q} <= {link, ending};
    if (popped_q && parcel.ending != ending_q) mismatched_q[link_q] <= 1'b1;
    if (!rst_ni) {running_q, popped_q, mismatched_q} <= '0;
  end

  assign progress_o = '{
    holds_operands: running_q,
    finished: finishes,
    activity: !writer_room ? ActivityBuffer : waits ? ActivityLink : ActivityBusy,
    fault: outside ? FaultBufferRange : fault_i,
    fault_ticket: issue_i.ticket
  };
endmodule
