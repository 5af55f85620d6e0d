// Runs one program on the Verilog of `make verilog`, in four states, for plain_verilog_test.cc.
//
// It reads memory.hex and writes.hex, which holds offsets and values of registers. After the interrupt it writes
// memory.out and registers.out. From the end of reset, it stops at any X or Z on any output.
module tb_plain;
  parameter PortBytes = 8, MemoryBytes = 4096, Writes = 1, Registers = 1, MostCycles = 200000;

  reg clk = 0, rst_n = 0;
  reg [7:0] memory[0:MemoryBytes-1];
  reg [31:0] writes[0:2*Writes-1], registers[0:Registers-1];

  reg [11:0] offset = 0;
  reg [31:0] value = 0;
  reg offers_offset = 0, offers_value = 0, asks = 0;
  wire irq, takes_offset, takes_value, written, takes_question, answers;
  wire [1:0] write_response, read_response;
  wire [31:0] answer;

  wire [31:0] awaddr, araddr;
  wire [7:0] awlen, arlen;
  wire [2:0] awsize, arsize;
  wire [1:0] awburst, arburst;
  wire [8*PortBytes-1:0] wdata;
  wire [PortBytes-1:0] wstrb;
  wire awid, awvalid, wlast, wvalid, bready, arid, arvalid, rready;
  reg writing = 0, bvalid = 0, rvalid = 0, rid = 0;
  reg [31:0] write_address = 0, read_address = 0;
  reg [7:0] beats_left = 0;
  reg [8*PortBytes-1:0] rdata = 0;

  tpu chip (
    .clk_i(clk), .rst_ni(rst_n), .irq_o(irq),
    .s_axil_awaddr(offset), .s_axil_awvalid(offers_offset), .s_axil_awready(takes_offset),
    .s_axil_wdata(value), .s_axil_wstrb(4'hf), .s_axil_wvalid(offers_value), .s_axil_wready(takes_value),
    .s_axil_bresp(write_response), .s_axil_bvalid(written), .s_axil_bready(1'b1),
    .s_axil_araddr(offset), .s_axil_arvalid(asks), .s_axil_arready(takes_question),
    .s_axil_rdata(answer), .s_axil_rresp(read_response), .s_axil_rvalid(answers), .s_axil_rready(1'b1),
    .m_axi_awid(awid), .m_axi_awaddr(awaddr), .m_axi_awlen(awlen), .m_axi_awsize(awsize), .m_axi_awburst(awburst),
    .m_axi_awvalid(awvalid), .m_axi_awready(!writing && !bvalid),
    .m_axi_wdata(wdata), .m_axi_wstrb(wstrb), .m_axi_wlast(wlast), .m_axi_wvalid(wvalid), .m_axi_wready(writing),
    .m_axi_bid(1'b0), .m_axi_bresp(2'b00), .m_axi_bvalid(bvalid), .m_axi_bready(bready),
    .m_axi_arid(arid), .m_axi_araddr(araddr), .m_axi_arlen(arlen), .m_axi_arsize(arsize), .m_axi_arburst(arburst),
    .m_axi_arvalid(arvalid), .m_axi_arready(!rvalid),
    .m_axi_rid(rid), .m_axi_rdata(rdata), .m_axi_rresp(2'b00), .m_axi_rlast(beats_left == 0), .m_axi_rvalid(rvalid),
    .m_axi_rready(rready),
    .link_tx_ready_i(4'b0), .link_rx_valid_i(4'b0)
  );

  always #1 clk = !clk;

  task stop(input [8*40-1:0] reason);
    begin
      $display("Stopped in cycle %0d: %0s", $time / 2, reason);
      $finish;
    end
  endtask

  integer lane;

  always @(posedge clk) if (rst_n) begin
    if (^{irq, takes_offset, takes_value, written, takes_question, answers} === 1'bx) stop("X on a control handshake");
    if (^{awvalid, wvalid, bready, arvalid, rready} === 1'bx) stop("X on a memory handshake");
    if (^{write_response, answer, read_response} === 1'bx) stop("X on a register's response");
    if (^{awid, awaddr, awlen, awsize, awburst} === 1'bx) stop("X on a write request");
    if (^{arid, araddr, arlen, arsize, arburst} === 1'bx) stop("X on a read request");
    if (^{wdata, wstrb, wlast} === 1'bx) stop("X on a write beat");
    if ($time > 2 * MostCycles) stop("the program has not ended");
  end

  // ---- Memory, with one burst at a time each way. What lies beyond it reads as X ----

  task offer_beat(input [31:0] address);
    begin
      read_address <= address;
      for (lane = 0; lane < PortBytes; lane = lane + 1) rdata[8*lane+:8] <= memory[address+lane];
    end
  endtask

  always @(posedge clk) if (rst_n) begin
    if (arvalid && !rvalid) begin
      {rvalid, rid, beats_left} <= {1'b1, arid, arlen};
      offer_beat(araddr);
    end else if (rvalid && rready) begin
      {rvalid, beats_left} <= {beats_left != 0, beats_left - 8'd1};
      offer_beat(read_address + PortBytes);
    end

    if (awvalid && !writing && !bvalid) {writing, write_address} <= {1'b1, awaddr};
    if (bvalid && bready) bvalid <= 0;
    if (wvalid && writing) begin
      for (lane = 0; lane < PortBytes; lane = lane + 1) begin
        if (wstrb[lane]) memory[write_address+lane] <= wdata[8*lane+:8];
      end
      write_address <= write_address + PortBytes;
      {writing, bvalid} <= {!wlast, wlast};
    end
  end

  // ---- The host ----

  task await_cycle;
    begin
      @(posedge clk);
      if (takes_offset) offers_offset <= 0;
      if (takes_value) offers_value <= 0;
      if (takes_question) asks <= 0;
    end
  endtask

  integer i;

  initial begin
    $readmemh("memory.hex", memory);
    $readmemh("writes.hex", writes);
    repeat (4) @(posedge clk);
    rst_n <= 1;
    for (i = 0; i < Writes; i = i + 1) begin
      {offers_offset, offers_value, offset, value} <= {2'b11, writes[2*i][11:0], writes[2*i+1]};
      await_cycle;
      while (!written) await_cycle;
    end
    while (!irq) await_cycle;
    for (i = 0; i < Registers; i = i + 1) begin
      {asks, offset} <= {1'b1, i[9:0], 2'b00};
      await_cycle;
      while (!answers) await_cycle;
      registers[i] = answer;
    end
    await_cycle;
    $writememh("memory.out", memory);
    $writememh("registers.out", registers);
    $finish;
  end
endmodule
