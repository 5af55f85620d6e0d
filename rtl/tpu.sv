// The chip: control registers on AXI4-Lite, one or two AXI4 ports to device memory, and four links to other chips.
// The `m_axi` signals hold one entry for each port. Bursts are incrementing, aligned and of full width.
// No output depends on an input in the same cycle.
module tpu
  import tpu_config_pkg::*;
  import tpu_ici_pkg::*;
(
  input  logic                                   clk_i,
  input  logic                                   rst_ni,  // Synchronous.
  output logic                                   irq_o,
  output logic                                   idle_o,  // The clock may stop until a register access or a flit comes.

  input  logic [11:0]                            s_axil_awaddr,
  input  logic                                   s_axil_awvalid,
  output logic                                   s_axil_awready,
  input  logic [31:0]                            s_axil_wdata,
  input  logic [3:0]                             s_axil_wstrb,
  input  logic                                   s_axil_wvalid,
  output logic                                   s_axil_wready,
  output logic [1:0]                             s_axil_bresp,
  output logic                                   s_axil_bvalid,
  input  logic                                   s_axil_bready,
  input  logic [11:0]                            s_axil_araddr,
  input  logic                                   s_axil_arvalid,
  output logic                                   s_axil_arready,
  output logic [31:0]                            s_axil_rdata,
  output logic [1:0]                             s_axil_rresp,
  output logic                                   s_axil_rvalid,
  input  logic                                   s_axil_rready,

  output logic [MemoryPorts-1:0]                 m_axi_awid,
  output logic [MemoryPorts-1:0][31:0]           m_axi_awaddr,
  output logic [MemoryPorts-1:0][7:0]            m_axi_awlen,
  output logic [MemoryPorts-1:0][2:0]            m_axi_awsize,
  output logic [MemoryPorts-1:0][1:0]            m_axi_awburst,
  output logic [MemoryPorts-1:0]                 m_axi_awvalid,
  input  logic [MemoryPorts-1:0]                 m_axi_awready,
  output logic [MemoryPorts-1:0][8*PortBytes-1:0] m_axi_wdata,
  output logic [MemoryPorts-1:0][PortBytes-1:0]  m_axi_wstrb,
  output logic [MemoryPorts-1:0]                 m_axi_wlast,
  output logic [MemoryPorts-1:0]                 m_axi_wvalid,
  input  logic [MemoryPorts-1:0]                 m_axi_wready,
  input  logic [MemoryPorts-1:0]                 m_axi_bid,
  input  logic [MemoryPorts-1:0][1:0]            m_axi_bresp,
  input  logic [MemoryPorts-1:0]                 m_axi_bvalid,
  output logic [MemoryPorts-1:0]                 m_axi_bready,
  output logic [MemoryPorts-1:0]                 m_axi_arid,
  output logic [MemoryPorts-1:0][31:0]           m_axi_araddr,
  output logic [MemoryPorts-1:0][7:0]            m_axi_arlen,
  output logic [MemoryPorts-1:0][2:0]            m_axi_arsize,
  output logic [MemoryPorts-1:0][1:0]            m_axi_arburst,
  output logic [MemoryPorts-1:0]                 m_axi_arvalid,
  input  logic [MemoryPorts-1:0]                 m_axi_arready,
  input  logic [MemoryPorts-1:0]                 m_axi_rid,
  input  logic [MemoryPorts-1:0][8*PortBytes-1:0] m_axi_rdata,
  input  logic [MemoryPorts-1:0][1:0]            m_axi_rresp,
  input  logic [MemoryPorts-1:0]                 m_axi_rlast,
  input  logic [MemoryPorts-1:0]                 m_axi_rvalid,
  output logic [MemoryPorts-1:0]                 m_axi_rready,

  // East, west, north and south. A flit may be corrupted or lost on its way, but none may overtake another.
  output logic [3:0]                             link_tx_valid_o,
  input  logic [3:0]                             link_tx_ready_i,
  output logic [3:0][FlitBits-1:0]               link_tx_o,
  input  logic [3:0]                             link_rx_valid_i,
  input  logic [3:0][FlitBits-1:0]               link_rx_i
);
  import tpu_isa_pkg::*;
  import tpu_pkg::*;

  localparam logic [1:0] BurstIncrementing = 2'b01;

  typedef logic [MemoryPorts-1:0] ports_t;

  // ---- Control ----

  logic register_write, register_read, running, control_idle, halted, links_awaited, links_quiet;
  logic [11:0] write_offset, read_offset;
  logic [31:0] write_data, read_data;
  logic [3:0] write_strobes;
  launch_t launch;
  report_t reports[UnitCount];
  link_orders_t link_orders;
  link_e faulty_link;
  link_counts_t link_counts[LinkCount];
  ports_t reads_idle, writes_idle, beats_read, beats_written, writes_failed;

  tpu_axi_lite axi_lite (
    .write_o(register_write), .write_offset_o(write_offset), .write_data_o(write_data), .write_strobes_o(write_strobes),
    .read_o(register_read), .read_offset_o(read_offset), .read_data_i(read_data), .*
  );

  tpu_control control (
    .clk_i, .rst_ni, .irq_o,
    .write_i(register_write), .write_offset_i(write_offset), .write_data_i(write_data), .write_strobes_i(write_strobes),
    .read_i(register_read), .read_offset_i(read_offset), .read_data_o(read_data),
    .launch_o(launch), .running_o(running), .idle_o(control_idle), .halted_i(halted), .reports_i(reports),
    .bus_idle_i(&{reads_idle, writes_idle}), .beats_read_i(beats_read), .beats_written_i(beats_written),
    .link_orders_o(link_orders), .links_awaited_i(links_awaited), .faulty_link_i(faulty_link), .link_counts_i(link_counts)
  );

  always_ff @(posedge clk_i) idle_o <= rst_ni && control_idle && links_quiet && link_rx_valid_i == '0;

  // ---- The core ----

  logic fetch_valid;
  burst_t fetch, loads[MemoryPorts], stores[MemoryPorts];
  read_beat_t read_beats[MemoryPorts];
  write_beat_t write_beats[MemoryPorts];
  ports_t fetch_ready, fetched_valid, load_valid, load_ready, loaded_valid, loaded_ready;
  ports_t store_valid, store_ready, stored_valid, stored_ready;
  sending_t sending;
  receiving_t receiving;
  parcel_t outgoing, incoming[LinkCount];
  link_state_t link_state;

  tpu_core core (
    .clk_i, .rst_ni(rst_ni && running), .launch_i(launch), .halted_o(halted), .reports_o(reports),
    .fetch_valid_o(fetch_valid), .fetch_ready_i(fetch_ready[0]), .fetch_o(fetch), .fetched_valid_i(fetched_valid[0]),
    .load_valid_o(load_valid), .load_ready_i(load_ready), .loads_o(loads),
    .loaded_valid_i(loaded_valid), .loaded_ready_o(loaded_ready), .read_beats_i(read_beats),
    .store_valid_o(store_valid), .store_ready_i(store_ready), .stores_o(stores),
    .stored_valid_o(stored_valid), .stored_ready_i(stored_ready), .write_beats_o(write_beats),
    .stores_answered_i(&writes_idle), .store_failed_i(|writes_failed),
    .sending_o(sending), .outgoing_o(outgoing), .receiving_o(receiving), .incoming_i(incoming), .links_i(link_state)
  );

  // ---- Links ----

  if (HasLinks) begin : g_links
    tpu_ici ici (
      .clk_i, .orders_i(link_orders), .awaited_o(links_awaited), .quiet_o(links_quiet), .faulty_o(faulty_link),
      .counts_o(link_counts),
      .sending_i(sending), .outgoing_i(outgoing), .receiving_i(receiving), .incoming_o(incoming), .state_o(link_state),
      .tx_valid_o(link_tx_valid_o), .tx_ready_i(link_tx_ready_i), .tx_o(link_tx_o),
      .rx_valid_i(link_rx_valid_i), .rx_i(link_rx_i)
    );
  end else begin : g_no_links
    logic unused_links;
    assign unused_links = ^{link_orders, sending, outgoing, receiving, link_tx_ready_i, link_rx_i};
    assign {links_awaited, links_quiet, faulty_link} = {2'b01, LinkEast};
    assign link_state = '{settled: 1'b1, send_fault: FaultNone, receive_fault: FaultNone, default: '0};
    assign {link_tx_valid_o, link_tx_o} = '0;
    for (genvar link = 0; link < LinkCount; link++) begin : g_link
      assign {link_counts[link], incoming[link]} = '0;
    end
  end

  // ---- Memory ports. The program is fetched through the first ----

  for (genvar port = 0; port < MemoryPorts; port++) begin : g_port
    logic unused_inputs;
    assign unused_inputs = ^{m_axi_bid[port], m_axi_bresp[port][0], m_axi_rresp[port][0],
                             fetch_ready[port], fetched_valid[port]};

    tpu_axi_reader reader (
      .clk_i, .rst_ni, .running_i(running), .idle_o(reads_idle[port]), .moved_o(beats_read[port]),
      .fetch_valid_i(port == 0 && fetch_valid), .fetch_ready_o(fetch_ready[port]), .fetch_i(fetch),
      .load_valid_i(load_valid[port]), .load_ready_o(load_ready[port]), .load_i(loads[port]),
      .fetched_valid_o(fetched_valid[port]), .loaded_valid_o(loaded_valid[port]),
      .loaded_ready_i(loaded_ready[port]), .beat_o(read_beats[port]),
      .ar_valid_o(m_axi_arvalid[port]), .ar_ready_i(m_axi_arready[port]), .ar_id_o(m_axi_arid[port]),
      .ar_o({m_axi_araddr[port], m_axi_arlen[port]}),
      .r_valid_i(m_axi_rvalid[port]), .r_ready_o(m_axi_rready[port]), .r_id_i(m_axi_rid[port]),
      .r_i({m_axi_rresp[port][1], m_axi_rlast[port], m_axi_rdata[port]})
    );

    tpu_axi_writer writer (
      .clk_i, .rst_ni, .running_i(running), .idle_o(writes_idle[port]), .moved_o(beats_written[port]),
      .failed_o(writes_failed[port]),
      .request_valid_i(store_valid[port]), .request_ready_o(store_ready[port]), .request_i(stores[port]),
      .beat_valid_i(stored_valid[port]), .beat_ready_o(stored_ready[port]), .beat_i(write_beats[port]),
      .aw_valid_o(m_axi_awvalid[port]), .aw_ready_i(m_axi_awready[port]),
      .aw_o({m_axi_awaddr[port], m_axi_awlen[port]}),
      .w_valid_o(m_axi_wvalid[port]), .w_ready_i(m_axi_wready[port]), .w_last_o(m_axi_wlast[port]),
      .w_o({m_axi_wstrb[port], m_axi_wdata[port]}),
      .b_valid_i(m_axi_bvalid[port]), .b_error_i(m_axi_bresp[port][1])
    );
  end

  assign m_axi_awid = '0;
  assign m_axi_bready = '1;
  assign {m_axi_awsize, m_axi_arsize} = {2 * MemoryPorts{3'($clog2(PortBytes))}};
  assign {m_axi_awburst, m_axi_arburst} = {2 * MemoryPorts{BurstIncrementing}};
endmodule
