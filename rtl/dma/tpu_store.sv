// Copies from the buffer to device memory. An instruction finishes when memory has answered all its bursts, and
// only then does the next begin, since AXI does not order the writes of different ports.
module tpu_store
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
  output logic [MemoryPorts-1:0] beat_valid_o,
  input  logic [MemoryPorts-1:0] beat_ready_i,
  output write_beat_t            beats_o[MemoryPorts],
  input  logic                   answered_i,  // No burst awaits its response.
  input  logic                   failed_i,

  output access_t                reads_o[MemoryPorts],
  input  logic [MemoryPorts-1:0] reads_granted_i,
  input  row_t                   read_data_i[MemoryPorts]
);
  store_fields_t fields_q;
  logic clk, running_q, cutting, finishes;
  fault_e range_fault;
  transfer_t transfer;
  logic [MemoryPorts-1:0] offered, ready, blocked;

  tpu_clock_gate gate (
    .clk_i, .enable_i(!rst_ni || issue_i.setting.valid || issue_i.start || running_q), .clk_o(clk)
  );

  assign finishes = running_q && !cutting && answered_i;

  always_ff @(posedge clk) begin
    if (issue_i.setting.valid) fields_q <= set_store_field(fields_q, issue_i.setting.operand, issue_i.setting.value);
    running_q <= rst_ni && (issue_i.start || (running_q && !finishes));
  end

  tpu_bursts bursts (
    .clk_i(clk), .rst_ni, .set_i(issue_i.setting), .start_i(issue_i.start),
    .bytes_i(fields_q.bytes), .halves_i(1'b0), .window_address_i, .window_bytes_i,
    .busy_o(cutting), .fault_o(range_fault), .valid_o(offered), .ready_i(ready), .transfer_o(transfer)
  );

  for (genvar port = 0; port < MemoryPorts; port++) begin : g_port
    tpu_store_port mover (
      .clk_i(clk), .rst_ni, .valid_i(offered[port]), .ready_o(ready[port]), .transfer_i(transfer),
      .blocked_o(blocked[port]),
      .request_valid_o(request_valid_o[port]), .request_ready_i(request_ready_i[port]), .request_o(requests_o[port]),
      .beat_valid_o(beat_valid_o[port]), .beat_ready_i(beat_ready_i[port]), .beat_o(beats_o[port]),
      .read_o(reads_o[port]), .read_granted_i(reads_granted_i[port]), .read_data_i(read_data_i[port])
    );
  end

  assign progress_o = '{
    holds_operands: running_q,
    finished: finishes,
    activity: (beat_valid_o & beat_ready_i) != '0 ? ActivityBusy : blocked != '0 ? ActivityBuffer
            : answered_i ? ActivitySetup : ActivityMemory,
    fault: failed_i ? FaultBus : range_fault,
    fault_ticket: issue_i.ticket
  };
endmodule
