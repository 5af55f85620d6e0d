// All that a board puts around the chip, but for its PLL and I/O cells: reset, the serial bridge, device memory
// and the LEDs. tpu_sdram says what a board top owes the `sdram_*` ports.
module tpu_shell
  import tpu_sdram_pkg::*;
#(
  parameter  logic [127:0] Name             = "",
  parameter  int unsigned  ClockHz          = 50_000_000,
  parameter  int unsigned  Baud             = 3_000_000,
  parameter  sdram_part_t  Part             = Ulx3sSdram,
  parameter  int unsigned  BlockMemoryBytes = 0,  // If not 0, block RAM takes the SDRAM's place.
  localparam int unsigned  RowBits          = Part.row_bits,
  localparam int unsigned  DataBytes        = Part.data_bytes
) (
  input  logic                   clk_i,
  input  logic                   locked_i,   // The PLL's. Asynchronous.
  input  logic                   uart_rx_i,  // Asynchronous.
  output logic                   uart_tx_o,
  output logic [4:0]             leds_o,     // Active high. tpu_leds says what they mean.

  output logic                   sdram_ras_no,
  output logic                   sdram_cas_no,
  output logic                   sdram_we_no,
  output logic [1:0]             sdram_bank_o,
  output logic [RowBits-1:0]     sdram_address_o,
  output logic [DataBytes-1:0]   sdram_dqm_o,
  output logic                   sdram_dq_drive_next_o,
  output logic [8*DataBytes-1:0] sdram_dq_o,
  input  logic [8*DataBytes-1:0] sdram_dq_i
);
  import tpu_config_pkg::MemoryPorts, tpu_config_pkg::PortBytes;
  import tpu_isa_pkg::StatusRegister, tpu_isa_pkg::status_t;

  localparam int unsigned SdramBytes = DataBytes << (RowBits + 2 + Part.column_bits);
  localparam int unsigned MemoryBytes = BlockMemoryBytes != 0 ? BlockMemoryBytes : SdramBytes;

  if (MemoryPorts != 1) begin : g_unfit
    $error("A board's chip has one memory port");
  end

  logic rst_n;

  tpu_reset reset (.clk_i, .locked_i, .rst_no(rst_n));

  // ---- The host's way in ----

  logic [11:0] s_axil_awaddr, s_axil_araddr;
  logic [31:0] s_axil_wdata, s_axil_rdata, host_address, host_data, host_read_data;
  logic [3:0] s_axil_wstrb, host_strobes;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axil_awvalid, s_axil_awready, s_axil_wvalid, s_axil_wready, s_axil_bvalid, s_axil_bready;
  logic s_axil_arvalid, s_axil_arready, s_axil_rvalid, s_axil_rready;
  logic irq, host_valid, host_ready, host_write, host_done, host_error;

  tpu_link #(.Name(Name), .ClockHz(ClockHz), .Baud(Baud), .MemoryBytes(MemoryBytes)) link (
    .clk_i, .rst_ni(rst_n), .rx_i(uart_rx_i), .tx_o(uart_tx_o), .irq_i(irq),
    .m_axil_awaddr(s_axil_awaddr), .m_axil_awvalid(s_axil_awvalid), .m_axil_awready(s_axil_awready),
    .m_axil_wdata(s_axil_wdata), .m_axil_wstrb(s_axil_wstrb), .m_axil_wvalid(s_axil_wvalid),
    .m_axil_wready(s_axil_wready),
    .m_axil_bresp(s_axil_bresp), .m_axil_bvalid(s_axil_bvalid), .m_axil_bready(s_axil_bready),
    .m_axil_araddr(s_axil_araddr), .m_axil_arvalid(s_axil_arvalid), .m_axil_arready(s_axil_arready),
    .m_axil_rdata(s_axil_rdata), .m_axil_rresp(s_axil_rresp), .m_axil_rvalid(s_axil_rvalid),
    .m_axil_rready(s_axil_rready),
    .host_valid_o(host_valid), .host_ready_i(host_ready), .host_write_o(host_write), .host_address_o(host_address),
    .host_data_o(host_data), .host_strobes_o(host_strobes), .host_done_i(host_done),
    .host_read_data_i(host_read_data), .host_error_i(host_error)
  );

  // ---- The chip ----

  logic [31:0] m_axi_awaddr, m_axi_araddr;
  logic [8*PortBytes-1:0] m_axi_wdata, m_axi_rdata;
  logic [PortBytes-1:0] m_axi_wstrb;
  logic [7:0] m_axi_awlen, m_axi_arlen;
  logic [2:0] m_axi_awsize, m_axi_arsize;
  logic [1:0] m_axi_awburst, m_axi_arburst, m_axi_bresp, m_axi_rresp;
  logic m_axi_awid, m_axi_awvalid, m_axi_awready, m_axi_wlast, m_axi_wvalid, m_axi_wready;
  logic m_axi_bid, m_axi_bvalid, m_axi_bready;
  logic m_axi_arid, m_axi_arvalid, m_axi_arready, m_axi_rid, m_axi_rlast, m_axi_rvalid, m_axi_rready;
  logic unused_burst_shape, unused_idle;
  logic [3:0] unused_link_valid;
  logic [4*tpu_ici_pkg::FlitBits-1:0] unused_flits;

  assign unused_burst_shape = ^{m_axi_awsize, m_axi_arsize, m_axi_awburst, m_axi_arburst, m_axi_wlast};

  tpu chip (
    .clk_i, .rst_ni(rst_n), .irq_o(irq), .idle_o(unused_idle),
    .link_tx_valid_o(unused_link_valid), .link_tx_ready_i('0), .link_tx_o(unused_flits),
    .link_rx_valid_i('0), .link_rx_i('0), .*
  );

  // ---- Device memory ----

  logic [$clog2(MemoryBytes/PortBytes)-1:0] beat_address;
  logic [8*PortBytes-1:0] beat_data, read_data;
  logic [PortBytes-1:0] beat_strobes;
  logic memory_started, beat_valid, beat_ready, beat_write, read_valid;

  tpu_memory_ports #(.MemoryBytes(MemoryBytes), .BeatBytes(PortBytes)) ports (
    .clk_i, .rst_ni(rst_n),
    .s_axi_awid(m_axi_awid), .s_axi_awaddr(m_axi_awaddr), .s_axi_awlen(m_axi_awlen),
    .s_axi_awvalid(m_axi_awvalid), .s_axi_awready(m_axi_awready),
    .s_axi_wdata(m_axi_wdata), .s_axi_wstrb(m_axi_wstrb), .s_axi_wvalid(m_axi_wvalid), .s_axi_wready(m_axi_wready),
    .s_axi_bid(m_axi_bid), .s_axi_bresp(m_axi_bresp), .s_axi_bvalid(m_axi_bvalid), .s_axi_bready(m_axi_bready),
    .s_axi_arid(m_axi_arid), .s_axi_araddr(m_axi_araddr), .s_axi_arlen(m_axi_arlen),
    .s_axi_arvalid(m_axi_arvalid), .s_axi_arready(m_axi_arready),
    .s_axi_rid(m_axi_rid), .s_axi_rdata(m_axi_rdata), .s_axi_rresp(m_axi_rresp), .s_axi_rlast(m_axi_rlast),
    .s_axi_rvalid(m_axi_rvalid), .s_axi_rready(m_axi_rready),
    .host_valid_i(host_valid), .host_ready_o(host_ready), .host_write_i(host_write), .host_address_i(host_address),
    .host_data_i(host_data), .host_strobes_i(host_strobes), .host_done_o(host_done),
    .host_read_data_o(host_read_data), .host_error_o(host_error),
    .beat_valid_o(beat_valid), .beat_ready_i(beat_ready), .beat_write_o(beat_write), .beat_address_o(beat_address),
    .beat_data_o(beat_data), .beat_strobes_o(beat_strobes), .read_valid_i(read_valid), .read_data_i(read_data)
  );

  if (BlockMemoryBytes == 0) begin : g_sdram
    tpu_sdram #(.Part(Part), .ClockHz(ClockHz), .BeatBytes(PortBytes)) memory (
      .clk_i, .rst_ni(rst_n), .started_o(memory_started),
      .beat_valid_i(beat_valid), .beat_ready_o(beat_ready), .beat_write_i(beat_write), .beat_address_i(beat_address),
      .beat_data_i(beat_data), .beat_strobes_i(beat_strobes), .read_valid_o(read_valid), .read_data_o(read_data), .*
    );
  end else begin : g_block
    logic unused_dq;

    assign unused_dq = ^sdram_dq_i;
    assign memory_started = beat_ready;
    assign {sdram_ras_no, sdram_cas_no, sdram_we_no} = SdramNop;
    assign {sdram_bank_o, sdram_address_o, sdram_dqm_o, sdram_dq_drive_next_o, sdram_dq_o} = '0;

    tpu_block_memory #(.MemoryBytes(MemoryBytes), .BeatBytes(PortBytes)) memory (
      .clk_i, .rst_ni(rst_n),
      .beat_valid_i(beat_valid), .beat_ready_o(beat_ready), .beat_write_i(beat_write), .beat_address_i(beat_address),
      .beat_data_i(beat_data), .beat_strobes_i(beat_strobes), .read_valid_o(read_valid), .read_data_o(read_data)
    );
  end

  // ---- LEDs. The chip has no pin for a fault, so the host's reads of its status are overheard ----

  status_t status;
  logic unused_status;

  assign status = s_axil_rdata[$bits(status_t)-1:0];
  assign unused_status = ^status;

  tpu_leds #(.ClockHz(ClockHz)) leds (
    .clk_i, .rst_ni(rst_n), .memory_started_i(memory_started), .replies_i(!uart_tx_o), .works_i(m_axi_rvalid),
    .status_read_i(s_axil_rvalid && 32'(s_axil_araddr) == StatusRegister), .faulted_i(status.faulted), .leds_o
  );
endmodule
