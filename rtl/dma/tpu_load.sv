// Copies from device memory to the buffer. An instruction asks for its bursts while those of earlier ones are
// still on their way.
module tpu_load
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_dma_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  issue_t                 issue_i,
  output progress_t              progress_o,
  input  logic [31:0]            window_address_i,
  input  logic [31:0]            window_bytes_i,

  output logic [MemoryPorts-1:0] request_valid_o,
  input  logic [MemoryPorts-1:0] request_ready_i,
  output burst_t                 requests_o[MemoryPorts],
  input  logic [MemoryPorts-1:0] beat_valid_i,
  output logic [MemoryPorts-1:0] beat_ready_o,
  input  read_beat_t             beats_i[MemoryPorts],

  output access_t                writes_o[MemoryPorts],
  output row_t                   write_data_o[MemoryPorts],
  input  logic [MemoryPorts-1:0] writes_granted_i
);
  load_fields_t fields_q;
  logic clk, asking_q, cutting, fences;
  fault_e range_fault;
  transfer_t transfer;
  logic [MemoryPorts-1:0] offered, ready, room, at_fence, failed, busy;
  activity_e activities[MemoryPorts];
  ticket_t failed_tickets[MemoryPorts];

  tpu_clock_gate gate (
    .clk_i, .enable_i(!rst_ni || issue_i.setting.valid || issue_i.start || asking_q || busy != '0), .clk_o(clk)
  );

  assign fences = asking_q && !cutting && &room;

  always_ff @(posedge clk) begin
    if (issue_i.setting.valid) fields_q <= set_load_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
    asking_q <= rst_ni && (issue_i.start || (asking_q && !fences));
  end

  tpu_bursts bursts (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start),
    .bytes_i(fields_q.bytes), .halves_i(fields_q.round), .window_address_i, .window_bytes_i,
    .busy_o(cutting), .fault_o(range_fault), .valid_o(offered), .ready_i(ready), .transfer_o(transfer)
  );

  for (genvar port = 0; port < MemoryPorts; port++) begin : g_port
    tpu_load_port mover (
      .clk_i(clk), .rst_ni, .valid_i(offered[port]), .ready_o(ready[port]), .transfer_i(transfer),
      .rounds_i(fields_q.round), .ticket_i(issue_i.ticket), .busy_o(busy[port]),
      .room_o(room[port]), .fence_i(fences), .at_fence_o(at_fence[port]), .pass_fence_i(&at_fence),
      .activity_o(activities[port]), .failed_o(failed[port]), .failed_ticket_o(failed_tickets[port]),
      .request_valid_o(request_valid_o[port]), .request_ready_i(request_ready_i[port]), .request_o(requests_o[port]),
      .beat_valid_i(beat_valid_i[port]), .beat_ready_o(beat_ready_o[port]), .beat_i(beats_i[port]),
      .write_o(writes_o[port]), .write_data_o(write_data_o[port]), .write_granted_i(writes_granted_i[port])
    );
  end

  always_comb begin
    progress_o = '{
      holds_operands: asking_q,
      finished: &at_fence,
      activity: ActivitySetup,
      fault: range_fault,
      fault_ticket: issue_i.ticket
    };
    for (int unsigned port = 0; port < MemoryPorts; port++) begin
      if (progress_o.activity != ActivityBusy && activities[port] != ActivitySetup) begin
        progress_o.activity = activities[port];
      end
      if (failed[port]) begin
        progress_o.fault = FaultBus;
        progress_o.fault_ticket = failed_tickets[port];
      end
    end
  end
endmodule
