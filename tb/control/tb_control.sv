// The control block behind its AXI4-Lite port. The bench plays the host and the core.
module tb_control
  import tpu_config_pkg::*;
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic                   clk_i,
  input  logic                   rst_ni,
  output logic                   irq_o,
  output logic [31:0]            parameters_o[ParameterCount],

  input  logic [11:0]            s_axil_awaddr,
  input  logic                   s_axil_awvalid,
  output logic                   s_axil_awready,
  input  logic [31:0]            s_axil_wdata,
  input  logic [3:0]             s_axil_wstrb,
  input  logic                   s_axil_wvalid,
  output logic                   s_axil_wready,
  output logic [1:0]             s_axil_bresp,
  output logic                   s_axil_bvalid,
  input  logic                   s_axil_bready,
  input  logic [11:0]            s_axil_araddr,
  input  logic                   s_axil_arvalid,
  output logic                   s_axil_arready,
  output logic [31:0]            s_axil_rdata,
  output logic [1:0]             s_axil_rresp,
  output logic                   s_axil_rvalid,
  input  logic                   s_axil_rready,

  output logic [31:0]            launch_o[5],  // In the order of their registers.
  output logic                   running_o,
  input  logic                   halted_i,
  input  activity_e              activities_i[UnitCount],
  input  units_t                 marks_i,
  input  fault_e                 faults_i[UnitCount],
  input  logic [31:0]            pcs_i[UnitCount],
  input  logic                   bus_idle_i,
  input  logic [MemoryPorts-1:0] beats_read_i,
  input  logic [MemoryPorts-1:0] beats_written_i,
  input  logic                   links_awaited_i,
  input  link_e                  faulty_link_i
);
  logic write, read;
  logic [11:0] write_offset, read_offset;
  logic [31:0] write_data, read_data;
  logic [3:0] write_strobes;
  launch_t launch;
  report_t reports[UnitCount];
  link_orders_t unused_orders;
  link_counts_t link_counts[LinkCount] = '{default: '0};
  logic unused_idle;

  tpu_axi_lite axi_lite (
    .write_o(write), .write_offset_o(write_offset), .write_data_o(write_data), .write_strobes_o(write_strobes),
    .read_o(read), .read_offset_o(read_offset), .read_data_i(read_data), .*
  );

  tpu_control control (
    .write_i(write), .write_offset_i(write_offset), .write_data_i(write_data), .write_strobes_i(write_strobes),
    .read_i(read), .read_offset_i(read_offset), .read_data_o(read_data), .launch_o(launch), .reports_i(reports),
    .idle_o(unused_idle), .link_orders_o(unused_orders), .link_counts_i(link_counts), .*
  );

  assign launch_o = '{
    launch.program_address, launch.program_words, launch.window_address, launch.window_bytes, launch.argument
  };

  for (genvar unit = 0; unit < UnitCount; unit++) begin : g_unit
    assign reports[unit] = '{activity: activities_i[unit], mark: marks_i[unit], fault: faults_i[unit], pc: pcs_i[unit]};
  end

  for (genvar number = 0; number < ParameterCount; number++) begin : g_parameter
    assign parameters_o[number] = Parameters[number];
  end
endmodule
