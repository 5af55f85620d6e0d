// The serial bridge with the chip's real registers. The bench plays the line and the memory. In place of the core,
// a program runs for `argument` cycles, and makes a mark in every 64th until it has made `program_words`.
module tb_link
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
#(
  parameter int unsigned ClockHz = 27_000_000,
  parameter int unsigned Baud    = 3_000_000
) (
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        rx_i,
  output logic        tx_o,
  input  logic        core_dead_i,  // Holds back the registers' answers to reads.
  output logic        running_o,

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
  logic [11:0] s_axil_awaddr, s_axil_araddr, write_offset, read_offset;
  logic [31:0] s_axil_wdata, s_axil_rdata, write_data, read_data, cycle_q;
  logic [3:0] write_strobes;
  logic [3:0] s_axil_wstrb;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic s_axil_awvalid, s_axil_awready, s_axil_wvalid, s_axil_wready, s_axil_bvalid, s_axil_bready;
  logic s_axil_arvalid, s_axil_arready, s_axil_rvalid, rready, write, read, irq, marks, unused_launch;
  launch_t launch;
  report_t reports[UnitCount];
  tpu_ici_pkg::link_orders_t unused_orders;
  tpu_ici_pkg::link_counts_t link_counts[LinkCount] = '{default: '0};
  logic unused_idle;

  tpu_link #(.Name("bench board"), .ClockHz(ClockHz), .Baud(Baud), .MemoryBytes(1 << 20)) link (
    .irq_i(irq), .m_axil_awaddr(s_axil_awaddr), .m_axil_awvalid(s_axil_awvalid), .m_axil_awready(s_axil_awready),
    .m_axil_wdata(s_axil_wdata), .m_axil_wstrb(s_axil_wstrb), .m_axil_wvalid(s_axil_wvalid),
    .m_axil_wready(s_axil_wready), .m_axil_bresp(s_axil_bresp), .m_axil_bvalid(s_axil_bvalid),
    .m_axil_bready(s_axil_bready), .m_axil_araddr(s_axil_araddr), .m_axil_arvalid(s_axil_arvalid),
    .m_axil_arready(s_axil_arready), .m_axil_rdata(s_axil_rdata), .m_axil_rresp(s_axil_rresp),
    .m_axil_rvalid(s_axil_rvalid && !core_dead_i), .m_axil_rready(rready), .*
  );

  tpu_axi_lite axi_lite (
    .write_o(write), .write_offset_o(write_offset), .write_data_o(write_data), .write_strobes_o(write_strobes),
    .read_o(read), .read_offset_o(read_offset), .read_data_i(read_data), .s_axil_rready(rready && !core_dead_i), .*
  );

  tpu_control control (
    .irq_o(irq), .write_i(write), .write_offset_i(write_offset), .write_data_i(write_data),
    .write_strobes_i(write_strobes), .read_i(read), .read_offset_i(read_offset), .read_data_o(read_data),
    .launch_o(launch), .reports_i(reports), .halted_i(cycle_q + 1 == launch.argument), .bus_idle_i(1'b1),
    .beats_read_i('1), .beats_written_i('0), .idle_o(unused_idle), .link_orders_o(unused_orders),
    .links_awaited_i(1'b0), .faulty_link_i(LinkEast), .link_counts_i(link_counts), .*
  );

  always_ff @(posedge clk_i) cycle_q <= running_o ? cycle_q + 1 : '0;
  assign marks = cycle_q % 64 == 0 && cycle_q / 64 < launch.program_words;
  assign unused_launch = ^launch;

  for (genvar unit = 0; unit < UnitCount; unit++) begin : g_unit
    assign reports[unit] = '{activity: ActivityBusy, mark: marks && unit == 1, fault: FaultNone, pc: '0};
  end
endmodule
