// Each write and each read is one access to the registers, with its own address and data, and gets one response.
// That comes only after the whole request, and within two cycles unless an earlier response is still waiting.
module prove_axi_lite (
  input logic        clk_i,
  input logic        resets_i,
  input logic [11:0] s_axil_awaddr,
  input logic        s_axil_awvalid,
  input logic [31:0] s_axil_wdata,
  input logic [3:0]  s_axil_wstrb,
  input logic        s_axil_wvalid,
  input logic        s_axil_bready,
  input logic [11:0] s_axil_araddr,
  input logic        s_axil_arvalid,
  input logic        s_axil_rready,
  input logic [31:0] read_data_i
);
  logic rst_ni, s_axil_awready, s_axil_wready, s_axil_bvalid, s_axil_arready, s_axil_rvalid, write_o, read_o;
  logic [1:0] s_axil_bresp, s_axil_rresp;
  logic [31:0] s_axil_rdata, write_data_o;
  logic [11:0] write_offset_o, read_offset_o;
  logic [3:0] write_strobes_o;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_ni));
  tpu_axi_lite axi_lite (.*);

  formal_offer #(2) b (clk_i, rst_ni, s_axil_bvalid, s_axil_bready, s_axil_bresp);
  formal_offer #(34) r (clk_i, rst_ni, s_axil_rvalid, s_axil_rready, {s_axil_rresp, s_axil_rdata});

  // What has been taken and not yet passed on.
  logic [11:0] aw, ar;
  logic [35:0] w;
  logic [31:0] datum;
  logic [7:0] aws, ws, ars, writes, reads;
  logic was_reset_q;

  formal_queue #(12, 1) aw_queue (clk_i, rst_ni, s_axil_awvalid && s_axil_awready, s_axil_awaddr, write_o, aw, aws);
  formal_queue #(36, 1) w_queue (
    clk_i, rst_ni, s_axil_wvalid && s_axil_wready, {s_axil_wstrb, s_axil_wdata}, write_o, w, ws
  );
  formal_queue #(1, 1) b_queue (clk_i, rst_ni, write_o, 1'b0, s_axil_bvalid && s_axil_bready,, writes);
  formal_queue #(12, 1) ar_queue (clk_i, rst_ni, s_axil_arvalid && s_axil_arready, s_axil_araddr, read_o, ar, ars);
  formal_queue #(32, 1) r_queue (clk_i, rst_ni, read_o, read_data_i, s_axil_rvalid && s_axil_rready, datum, reads);

  always_ff @(posedge clk_i) was_reset_q <= !rst_ni;

  always_comb begin
    if (rst_ni) begin
      WritesAtOnce : assert (write_o == (aws == 1 && ws == 1 && writes == 0));
      ReadsAtOnce : assert (read_o == (ars == 1 && reads == 0));
      KeepsTheWriteAddress : assert (aws == 0 || write_offset_o == {aw[11:2], 2'b0});
      KeepsTheWriteData : assert (ws == 0 || {write_strobes_o, write_data_o} == w);
      KeepsTheReadAddress : assert (ars == 0 || read_offset_o == {ar[11:2], 2'b0});
      AnswersEachWrite : assert (s_axil_bvalid == (writes == 1) && s_axil_bresp == '0);
      AnswersEachRead : assert (s_axil_rvalid == (reads == 1) && s_axil_rresp == '0 && (reads == 0 || s_axil_rdata == datum));
      IsReadyWhenEmpty : assert ({s_axil_awready, s_axil_wready, s_axil_arready} == {aws == 0, ws == 0, ars == 0});
      IsSilentAfterReset : assert (!was_reset_q || !(s_axil_bvalid || s_axil_rvalid));
      DataBeforeItsAddressBehindAResponse : cover (ws == 1 && aws == 0 && s_axil_bvalid);
      AReadBesideAWrite : cover (write_o && read_o);
    end
  end
endmodule
