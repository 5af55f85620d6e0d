// Undoes the byte stuffing of requests, and passes on only whole frames with a good CRC, less that CRC.
// A frame that finds no room is dropped like a damaged one.
module tpu_link_receiver
  import tpu_link_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         valid_i,    // At most every fourth cycle.
  input  logic [7:0]   data_i,
  output logic         valid_o,
  input  logic         ready_i,
  output link_symbol_t symbol_o,
  output logic         dropped_o
);
  localparam int unsigned Depth = 2048;  // One block RAM.
  localparam logic [31:0] GoodCrc = 32'hdebb20e3;  // What any frame and its own CRC come to.
  localparam logic [3:0] LeastBytes = 4'(LinkHeaderBytes + LinkCrcBytes);

  typedef logic [$clog2(Depth)-1:0] pointer_t;

  // ---- Unstuffing ----

  link_symbol_t decoded_q;
  logic [7:0] run_q;  // Bytes before the next length.
  logic decodes_q, owes_zero_q, cut_short_q;

  always_ff @(posedge clk_i) begin
    decodes_q <= 1'b0;
    if (valid_i) begin
      decoded_q <= '{ends: data_i == '0, data: run_q == '0 ? '0 : data_i};
      decodes_q <= data_i == '0 || run_q != '0 || owes_zero_q;
      cut_short_q <= run_q != '0;
      run_q <= (run_q == '0 ? data_i : run_q) - 1'b1;
      if (run_q == '0) owes_zero_q <= data_i != '1;
      if (data_i == '0) {run_q, owes_zero_q} <= '0;
    end
    if (!rst_ni) {decodes_q, run_q, owes_zero_q} <= '0;
  end

  // ---- Checking ----

  // Good frames lie from `read_q` to `checked_q`, and the one that is arriving from there to `write_q`.
  pointer_t read_q, checked_q, write_q, end_address;
  logic [31:0] crc_q;
  logic [3:0] bytes_q;
  logic full_q, overflowed_q, intact_q, stores, commits;

  assign end_address = write_q - pointer_t'(LinkCrcBytes);
  assign stores = decodes_q && !decoded_q.ends && !full_q;
  assign commits = decodes_q && decoded_q.ends && intact_q && !cut_short_q;

  always_ff @(posedge clk_i) begin
    full_q <= write_q + 1'b1 == read_q;
    intact_q <= crc_q == GoodCrc && bytes_q == LeastBytes && !overflowed_q;
    dropped_o <= rst_ni && decodes_q && decoded_q.ends && !commits && bytes_q != '0;

    if (stores) write_q <= write_q + 1'b1;
    if (decodes_q) begin
      crc_q <= link_crc(crc_q, decoded_q.data);
      if (bytes_q != LeastBytes) bytes_q <= bytes_q + 1'b1;
      if (full_q) overflowed_q <= 1'b1;
      if (decoded_q.ends) write_q <= checked_q;
    end
    if (commits) {checked_q, write_q} <= {2{write_q - pointer_t'(LinkCrcBytes - 1)}};

    if (!rst_ni || (decodes_q && decoded_q.ends)) begin
      crc_q <= '1;
      {bytes_q, overflowed_q} <= '0;
    end
    if (!rst_ni) {checked_q, write_q} <= '0;
  end

  // ---- Passing on ----

  link_symbol_t stored;
  logic reads, reading_q;

  assign reads = read_q != checked_q && !reading_q && !valid_o;

  tpu_ram #(.Depth(Depth), .Width($bits(link_symbol_t))) ram (
    .clk_i, .read_i(reads), .read_address_i(read_q), .read_data_o(stored), .write_i(stores || commits),
    .write_address_i(decoded_q.ends ? end_address : write_q), .write_strobes_i(1'b1), .write_data_i(decoded_q)
  );

  // A block RAM's output comes too late in the cycle to steer anything.
  always_ff @(posedge clk_i) begin
    reading_q <= reads;
    valid_o <= reading_q || (valid_o && !ready_i);
    if (reading_q) begin
      symbol_o <= stored;
      read_q <= read_q + 1'b1;
    end
    if (!rst_ni) {reading_q, valid_o, symbol_o, read_q} <= '0;
  end
endmodule
