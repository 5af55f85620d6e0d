// The unified buffer: banks of block RAM, each with one read port and one write port, behind two arbiters.
// A granted read's row comes two cycles later, with lane 0 in byte 0; bytes outside its span are arbitrary.
// A granted write is seen by reads that are granted two cycles later. Grants depend on the same cycle's accesses.
module tpu_buffer
  import tpu_config_pkg::*;
  import tpu_buffer_pkg::*;
#(
  parameter int unsigned Readers = 2,
  parameter int unsigned Writers = 2
) (
  input  logic               clk_i,
  input  access_t            reads_i[Readers],
  output logic [Readers-1:0] reads_granted_o,
  output row_t               read_data_o[Readers],
  input  access_t            writes_i[Writers],
  input  row_t               write_data_i[Writers],
  output logic [Writers-1:0] writes_granted_o
);
  typedef logic [16*RowBytes-1:0] two_lines_t;

  // ---- Reads: the banks answer in one cycle, and the row is cut from its two lines in the next ----

  logic [Readers-1:0] reads_served;
  logic [BufferBanks-1:0] banks_read;
  index_t read_indices[BufferBanks];
  logic [$clog2(Readers)-1:0] unused_readers[BufferBanks];
  row_t even_lines[BufferBanks/2], odd_lines[BufferBanks/2];

  tpu_bank_arbiter #(.Clients(Readers)) read_arbiter (
    .accesses_i(reads_i), .granted_o(reads_granted_o), .served_o(reads_served),
    .used_o(banks_read), .indices_o(read_indices), .owners_o(unused_readers)
  );

  for (genvar reader = 0; reader < Readers; reader++) begin : g_reader
    logic served_q, starts_odd_q;
    bank_t [1:0] banks_q;
    offset_t offset_q;
    row_t row_q;

    always_ff @(posedge clk_i) begin
      if (served_q) begin
        automatic row_t even = even_lines[32'(banks_q[0])/2];
        automatic row_t odd = odd_lines[32'(banks_q[1])/2];
        automatic two_lines_t lines = {starts_odd_q ? even : odd, starts_odd_q ? odd : even};
        row_q <= lines[{1'b0, offset_q, 3'b0}+:8*RowBytes];
      end
      served_q <= reads_served[reader];
      if (reads_served[reader]) begin
        banks_q <= reads_i[reader].line_banks;
        starts_odd_q <= reads_i[reader].starts_odd;
        offset_q <= reads_i[reader].offset;
      end
    end
    assign read_data_o[reader] = row_q;
  end

  // ---- Writes: a row is rotated in one cycle, so that both its lines take the same data in the next ----

  logic [Writers-1:0] writes_served;
  logic [BufferBanks-1:0] banks_claimed, banks_written_q;
  index_t write_indices[BufferBanks];
  logic [$clog2(Writers)-1:0] owners[BufferBanks];
  row_t rotated[Writers];
  logic [1:0][RowBytes-1:0] strobes[Writers];  // Of the even line and of the odd one.

  tpu_bank_arbiter #(.Clients(Writers)) write_arbiter (
    .accesses_i(writes_i), .granted_o(writes_granted_o), .served_o(writes_served),
    .used_o(banks_claimed), .indices_o(write_indices), .owners_o(owners)
  );

  function automatic logic [2*RowBytes-1:0] line_strobes(extent_t low, extent_t high, offset_t offset, logic odd);
    logic [RowBytes-1:0] wanted = {RowBytes{1'b1}} << low & ~({RowBytes{1'b1}} << high);
    logic [1:0][RowBytes-1:0] lines = (2 * RowBytes)'(wanted) << offset;
    return odd ? {lines[0], lines[1]} : lines;
  endfunction

  for (genvar writer = 0; writer < Writers; writer++) begin : g_writer
    row_t rotated_q;
    logic [2*RowBytes-1:0] strobes_q;

    always_ff @(posedge clk_i) begin
      if (writes_served[writer]) begin
        automatic two_lines_t twice = {write_data_i[writer], write_data_i[writer]};
        rotated_q <= twice[{1'b0, -writes_i[writer].offset, 3'b0}+:8*RowBytes];
        strobes_q <= line_strobes(writes_i[writer].low, writes_i[writer].high, writes_i[writer].offset,
                                  writes_i[writer].starts_odd);
      end
    end
    assign rotated[writer] = rotated_q;
    assign strobes[writer] = strobes_q;
  end

  always_ff @(posedge clk_i) banks_written_q <= banks_claimed;

  for (genvar bank = 0; bank < BufferBanks; bank++) begin : g_bank
    index_t index_q;
    logic [$clog2(Writers)-1:0] owner_q;
    row_t line;

    always_ff @(posedge clk_i) begin
      index_q <= write_indices[bank];
      owner_q <= owners[bank];
    end

    tpu_ram #(.Depth(BankLines), .Width($bits(row_t)), .Parts(RowBytes)) ram (
      .clk_i,
      .read_i(banks_read[bank]),
      .read_address_i(read_indices[bank]),
      .read_data_o(line),
      .write_i(banks_written_q[bank]),
      .write_address_i(index_q),
      .write_strobes_i(strobes[owner_q][bank%2]),
      .write_data_i(rotated[owner_q])
    );

    if (bank % 2 == 0) begin : g_even
      assign even_lines[bank/2] = line;
    end else begin : g_odd
      assign odd_lines[bank/2] = line;
    end
  end
endmodule
