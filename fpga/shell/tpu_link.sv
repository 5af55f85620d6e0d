// The bridge from a serial line to the chip's registers and to device memory. docs/link.md has the protocol.
// No output depends on an input in the same cycle.
module tpu_link
  import tpu_link_pkg::*;
#(
  parameter logic [127:0] Name        = "",  // The board's, in up to 16 characters.
  parameter int unsigned  ClockHz     = 27_000_000,
  parameter int unsigned  Baud        = 3_000_000,
  parameter int unsigned  MemoryBytes = 0
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        rx_i,  // Asynchronous.
  output logic        tx_o,
  input  logic        irq_i,

  output logic [11:0] m_axil_awaddr,
  output logic        m_axil_awvalid,
  input  logic        m_axil_awready,
  output logic [31:0] m_axil_wdata,
  output logic [3:0]  m_axil_wstrb,
  output logic        m_axil_wvalid,
  input  logic        m_axil_wready,
  input  logic [1:0]  m_axil_bresp,
  input  logic        m_axil_bvalid,
  output logic        m_axil_bready,
  output logic [11:0] m_axil_araddr,
  output logic        m_axil_arvalid,
  input  logic        m_axil_arready,
  input  logic [31:0] m_axil_rdata,
  input  logic [1:0]  m_axil_rresp,
  input  logic        m_axil_rvalid,
  output logic        m_axil_rready,

  // One request at a time. Each is answered by one cycle of `host_done_i`.
  output logic        host_valid_o,
  input  logic        host_ready_i,
  output logic        host_write_o,
  output logic [31:0] host_address_o,
  output logic [31:0] host_data_o,
  output logic [3:0]  host_strobes_o,
  input  logic        host_done_i,
  input  logic [31:0] host_read_data_i,
  input  logic        host_error_i
);
  // 10 to 20 ms, once rounded up to a power of two. An SDRAM starts up in a fraction of that.
  localparam int unsigned PatienceCycles = ClockHz / 100;

  if (ClockHz / Baud < 9) begin : g_too_fast
    $error("A bit on the serial line must last at least 9 cycles");
  end

  // ---- Frames ----

  link_symbol_t request, reply;
  logic [7:0] rx_data, tx_data;
  logic rx_valid, tx_valid, tx_ready, request_valid, request_ready, reply_valid, reply_ready, dropped;

  tpu_uart_rx #(.ClockHz(ClockHz), .Baud(Baud)) uart_rx (.clk_i, .rst_ni, .rx_i, .valid_o(rx_valid), .data_o(rx_data));

  tpu_link_receiver receiver (
    .clk_i, .rst_ni, .valid_i(rx_valid), .data_i(rx_data),
    .valid_o(request_valid), .ready_i(request_ready), .symbol_o(request), .dropped_o(dropped)
  );

  tpu_link_sender sender (
    .clk_i, .rst_ni, .valid_i(reply_valid), .ready_o(reply_ready), .symbol_i(reply),
    .valid_o(tx_valid), .ready_i(tx_ready), .data_o(tx_data)
  );

  tpu_uart_tx #(.ClockHz(ClockHz), .Baud(Baud)) uart_tx (
    .clk_i, .rst_ni, .valid_i(tx_valid), .ready_o(tx_ready), .data_i(tx_data), .tx_o
  );

  // ---- Requests ----

  link_access_t access, core_access;
  logic start_memory, memory_finished, memory_failed, start_core, core_finished, core_failed;

  tpu_link_server #(.Name(Name), .ClockHz(ClockHz), .MemoryBytes(MemoryBytes)) server (
    .clk_i, .rst_ni, .irq_i, .dropped_i(dropped),
    .request_valid_i(request_valid), .request_ready_o(request_ready), .request_i(request),
    .reply_valid_o(reply_valid), .reply_ready_i(reply_ready), .reply_o(reply),
    .start_memory_o(start_memory), .start_core_o(start_core), .access_o(access),
    .finished_i(memory_finished || core_finished), .failed_i(memory_finished ? memory_failed : core_failed),
    .memory_data_i(host_read_data_i), .core_data_i(m_axil_rdata)
  );

  tpu_link_port #(.PatienceCycles(PatienceCycles)) memory_port (
    .clk_i, .rst_ni, .start_i(start_memory), .access_i(access), .finished_o(memory_finished), .failed_o(memory_failed),
    .valid_o(host_valid_o), .ready_i(host_ready_i),
    .access_o({host_write_o, host_address_o, host_data_o, host_strobes_o}),
    .done_i(host_done_i), .error_i(host_error_i)
  );

  // ---- AXI4-Lite ----

  logic core_valid, core_done, address_taken_q, data_taken_q, unused_address;

  assign core_done = m_axil_bvalid || m_axil_rvalid;

  tpu_link_port #(.PatienceCycles(PatienceCycles)) core_port (
    .clk_i, .rst_ni, .start_i(start_core), .access_i(access), .finished_o(core_finished), .failed_o(core_failed),
    .valid_o(core_valid), .ready_i(core_done), .access_o(core_access),
    .done_i(core_done), .error_i((m_axil_bvalid ? m_axil_bresp : m_axil_rresp) != '0)
  );

  assign {m_axil_awaddr, m_axil_araddr} = {2{core_access.address[11:0]}};
  assign unused_address = ^core_access.address[31:12];
  assign {m_axil_wdata, m_axil_wstrb} = {core_access.data, core_access.strobes};
  assign m_axil_awvalid = core_valid && core_access.write && !address_taken_q;
  assign m_axil_wvalid = core_valid && core_access.write && !data_taken_q;
  assign m_axil_arvalid = core_valid && !core_access.write && !address_taken_q;
  assign {m_axil_bready, m_axil_rready} = '1;

  always_ff @(posedge clk_i) begin
    address_taken_q <= core_valid && (address_taken_q || (core_access.write ? m_axil_awready : m_axil_arready));
    data_taken_q <= core_valid && (data_taken_q || m_axil_wready);
  end
endmodule
