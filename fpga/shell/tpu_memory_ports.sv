// The two ports of a board's device memory: the chip's AXI4 port, and single words for the host. It makes one
// stream of beats of them for tpu_sdram or tpu_block_memory, which serve beats in order. So a write is answered
// as soon as it is in the stream.
//
// Bursts are incrementing, aligned and of full width. Reads and writes take turns burst by burst, but one that
// stalls gives way. The host goes between any two beats. Past the memory's end, nothing is written, zeros are
// read, and the answer is an error. No output depends on an input in the same cycle.
module tpu_memory_ports #(
  parameter  int unsigned MemoryBytes = 4096,  // A multiple of 4 KiB.
  parameter  int unsigned BeatBytes   = 8,     // 4 or 8.
  localparam int unsigned AddressBits = $clog2(MemoryBytes / BeatBytes)
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,

  input  logic                   s_axi_awid,
  input  logic [31:0]            s_axi_awaddr,
  input  logic [7:0]             s_axi_awlen,
  input  logic                   s_axi_awvalid,
  output logic                   s_axi_awready,
  input  logic [8*BeatBytes-1:0] s_axi_wdata,
  input  logic [BeatBytes-1:0]   s_axi_wstrb,
  input  logic                   s_axi_wvalid,
  output logic                   s_axi_wready,
  output logic                   s_axi_bid,
  output logic [1:0]             s_axi_bresp,
  output logic                   s_axi_bvalid,
  input  logic                   s_axi_bready,
  input  logic                   s_axi_arid,
  input  logic [31:0]            s_axi_araddr,
  input  logic [7:0]             s_axi_arlen,
  input  logic                   s_axi_arvalid,
  output logic                   s_axi_arready,
  output logic                   s_axi_rid,
  output logic [8*BeatBytes-1:0] s_axi_rdata,
  output logic [1:0]             s_axi_rresp,
  output logic                   s_axi_rlast,
  output logic                   s_axi_rvalid,
  input  logic                   s_axi_rready,

  // One request at a time, held until it is taken. Each is answered by one cycle of `host_done_o`.
  input  logic                   host_valid_i,
  output logic                   host_ready_o,
  input  logic                   host_write_i,
  input  logic [31:0]            host_address_i,  // A multiple of 4.
  input  logic [31:0]            host_data_i,
  input  logic [3:0]             host_strobes_i,
  output logic                   host_done_o,
  output logic [31:0]            host_read_data_o,
  output logic                   host_error_o,

  // To the memory. A read is answered a cycle or more after it is taken, and cannot be held up.
  output logic                   beat_valid_o,
  input  logic                   beat_ready_i,
  output logic                   beat_write_o,
  output logic [AddressBits-1:0] beat_address_o,  // In beats.
  output logic [8*BeatBytes-1:0] beat_data_o,
  output logic [BeatBytes-1:0]   beat_strobes_o,
  input  logic                   read_valid_i,
  input  logic [8*BeatBytes-1:0] read_data_i
);
  localparam int unsigned Words = BeatBytes / 4;
  localparam int unsigned ReadsInFlight = 16;  // One is kept for the host.

  if (MemoryBytes % 4096 != 0 || (BeatBytes != 4 && BeatBytes != 8)) begin : g_unfit
    $error("MemoryBytes must be a multiple of 4096, and BeatBytes 4 or 8");
  end

  typedef logic [AddressBits-1:0] address_t;
  typedef logic [8*BeatBytes-1:0] data_t;

  typedef struct packed {
    logic                 write;
    address_t             address;
    data_t                data;
    logic [BeatBytes-1:0] strobes;
  } beat_t;

  typedef struct packed {logic id, last, outside;} tag_t;

  // ---- Turns ----

  logic reading, writing, reads, writes, can_read, can_write, room;
  logic host_turn_q, write_turn_q, host_reading_q, host_outside_q, host_upper_q;
  logic host_moves, host_reads, host_upper, answer_moves;
  logic [$clog2(ReadsInFlight)-1:0] unanswered_q;  // The chip's reads, each with a place kept in `answers`.
  address_t read_address, write_address;
  tag_t read_tag, write_tag;
  beat_t beat;

  tpu_burst_cursor #(.MemoryBytes(MemoryBytes), .BeatBytes(BeatBytes)) read_cursor (
    .clk_i, .rst_ni, .valid_i(s_axi_arvalid), .ready_o(s_axi_arready), .id_i(s_axi_arid),
    .address_i(s_axi_araddr), .length_i(s_axi_arlen), .active_o(reading), .next_i(reads),
    .id_o(read_tag.id), .address_o(read_address), .last_o(read_tag.last), .outside_o(read_tag.outside)
  );

  tpu_burst_cursor #(.MemoryBytes(MemoryBytes), .BeatBytes(BeatBytes)) write_cursor (
    .clk_i, .rst_ni, .valid_i(s_axi_awvalid), .ready_o(s_axi_awready), .id_i(s_axi_awid),
    .address_i(s_axi_awaddr), .length_i(s_axi_awlen), .active_o(writing), .next_i(writes),
    .id_o(write_tag.id), .address_o(write_address), .last_o(write_tag.last), .outside_o(write_tag.outside)
  );

  assign can_read = reading && unanswered_q != '1;
  assign can_write = writing && !(write_tag.last && s_axi_bvalid);
  assign reads = room && !host_turn_q && !write_turn_q && can_read;
  assign s_axi_wready = room && !host_turn_q && write_turn_q && can_write;
  assign writes = s_axi_wvalid && s_axi_wready;
  assign host_ready_o = room && host_turn_q;
  assign host_moves = host_valid_i && host_ready_o;
  assign host_reads = host_moves && !host_write_i && !host_outside_q;
  assign host_upper = Words == 2 && host_address_i[2];

  always_comb begin
    beat = '{write_turn_q, write_turn_q ? write_address : read_address, s_axi_wdata, s_axi_wstrb};
    if (host_turn_q) begin
      beat = '{host_write_i, address_t'(host_address_i / BeatBytes), {Words{host_data_i}},
               BeatBytes'(host_strobes_i) << 4 * host_upper};
    end
  end

  tpu_fifo #(.item_t(beat_t)) beats (
    .clk_i, .rst_ni, .room_o(room), .item_i(beat),
    .push_i(reads || (writes && !write_tag.outside) || (host_moves && !host_outside_q)),
    .valid_o(beat_valid_o), .pop_i(beat_valid_o && beat_ready_i),
    .item_o({beat_write_o, beat_address_o, beat_data_o, beat_strobes_o})
  );

  always_ff @(posedge clk_i) begin
    // A cursor is idle for a cycle after each burst, which passes the turn on.
    if (write_turn_q) write_turn_q <= (can_write && s_axi_wvalid) || !can_read;
    else write_turn_q <= !can_read && can_write && s_axi_wvalid;
    host_turn_q <= host_valid_i && !host_moves && !host_reading_q;
    host_outside_q <= host_address_i / 4096 >= MemoryBytes / 4096;
    unanswered_q <= unanswered_q + $bits(unanswered_q)'(reads) - $bits(unanswered_q)'(answer_moves);
    if (s_axi_bready) s_axi_bvalid <= 1'b0;
    if (writes && write_tag.last) begin
      {s_axi_bvalid, s_axi_bid} <= {1'b1, write_tag.id};
      s_axi_bresp <= {write_tag.outside, 1'b0};
    end
    if (!rst_ni) {write_turn_q, host_turn_q, unanswered_q, s_axi_bvalid, s_axi_bid, s_axi_bresp} <= '0;
  end

  // ---- Answers to reads ----

  logic for_host, host_answered, answered, unused_tag_room, unused_tag_valid, unused_answer_room;
  tag_t arriving_tag, answer_tag;
  data_t answer;

  tpu_fifo #(.item_t(logic [$bits(tag_t):0]), .Depth(ReadsInFlight)) tags (
    .clk_i, .rst_ni, .room_o(unused_tag_room), .push_i(reads || host_reads), .item_i({host_turn_q, read_tag}),
    .valid_o(unused_tag_valid), .pop_i(read_valid_i), .item_o({for_host, arriving_tag})
  );

  tpu_fifo #(.item_t(logic [$bits(tag_t)+$bits(data_t)-1:0]), .Depth(ReadsInFlight)) answers (
    .clk_i, .rst_ni, .room_o(unused_answer_room),
    .push_i(read_valid_i && !for_host), .item_i({arriving_tag, read_data_i}),
    .valid_o(answered), .pop_i(answer_moves), .item_o({answer_tag, answer})
  );

  assign answer_moves = answered && (!s_axi_rvalid || s_axi_rready);
  assign host_answered = read_valid_i && for_host;

  always_ff @(posedge clk_i) begin
    if (s_axi_rready) s_axi_rvalid <= 1'b0;
    if (answer_moves) begin
      {s_axi_rvalid, s_axi_rid, s_axi_rlast} <= {1'b1, answer_tag.id, answer_tag.last};
      s_axi_rresp <= {answer_tag.outside, 1'b0};
      s_axi_rdata <= answer_tag.outside ? '0 : answer;
    end

    if (host_moves) {host_reading_q, host_upper_q} <= {host_reads, host_upper};
    if (host_answered) host_reading_q <= 1'b0;
    host_done_o <= host_answered || (host_moves && !host_reads);
    host_error_o <= host_moves && host_outside_q;
    host_read_data_o <= host_answered ? 32'(read_data_i >> 32 * host_upper_q) : '0;

    if (!rst_ni) begin
      {s_axi_rvalid, s_axi_rid, s_axi_rlast, s_axi_rresp, s_axi_rdata} <= '0;
      {host_reading_q, host_done_o, host_error_o, host_read_data_o} <= '0;
    end
  end
endmodule
