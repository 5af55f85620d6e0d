// The unified buffer: banks of block RAM, which can each read a line and write one in a cycle. The ports that turn
// lines into rows and back are most of its logic, so a small chip shares a few of them among its clients.
//
// A granted read's row comes three cycles later, with lane 0 in byte 0; bytes outside its span are arbitrary.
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
  localparam int unsigned ReadPorts = Readers < BufferPorts ? Readers : BufferPorts;
  localparam int unsigned WritePorts = Writers < BufferPorts ? Writers : BufferPorts;

  typedef logic [16*RowBytes-1:0] two_lines_t;

  // ---- Reads: the banks answer in the cycle after the grant, and the row is cut from its two lines in the next ----

  access_t reads[ReadPorts];
  banks_t banks_read;
  index_t read_indices[BufferBanks];
  row_t even_lines[BufferBanks/2], odd_lines[BufferBanks/2];
  logic [ReadPorts-1:0] unused_claims;
  logic [$clog2(Readers)-1:0] unused_readers[ReadPorts];
  logic [(ReadPorts > 1 ? $clog2(ReadPorts) : 1)-1:0] unused_owners[BufferBanks];

  tpu_bank_arbiter #(.Clients(Readers), .Ports(ReadPorts)) read_arbiter (
    .clk_i, .accesses_i(reads_i), .granted_o(reads_granted_o), .claimed_o(unused_claims), .claimants_o(unused_readers),
    .served_o(reads), .used_o(banks_read), .indices_o(read_indices), .owners_o(unused_owners)
  );

  for (genvar port = 0; port < ReadPorts; port++) begin : g_read_port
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
      served_q <= reads[port].banks != '0;
      if (reads[port].banks != '0) begin
        banks_q <= {bank_of(reads[port].span.address, 1'b1), bank_of(reads[port].span.address, 1'b0)};
        starts_odd_q <= starts_odd(reads[port].span.address);
        offset_q <= offset_t'(reads[port].span.address);
      end
    end

    for (genvar reader = port; reader < Readers; reader += ReadPorts) begin : g_reader
      assign read_data_o[reader] = row_q;
    end
  end

  // ---- Writes: a row is rotated in the cycle after the grant, so that both its lines take the same data in the next ----

  typedef logic [(WritePorts > 1 ? $clog2(WritePorts) : 1)-1:0] write_port_t;

  logic [WritePorts-1:0] claimed;
  logic [$clog2(Writers)-1:0] writers[WritePorts];
  access_t writes[WritePorts];
  banks_t banks_used, banks_written_q;
  index_t write_indices[BufferBanks];
  write_port_t owners[BufferBanks];
  row_t rotated[WritePorts];
  logic [1:0][RowBytes-1:0] strobes[WritePorts];  // Of the even line and of the odd one.
  logic write_clk;

  tpu_clock_gate write_gate (
    .clk_i, .enable_i(claimed != '0 || banks_used != '0 || banks_written_q != '0), .clk_o(write_clk)
  );

  tpu_bank_arbiter #(.Clients(Writers), .Ports(WritePorts)) write_arbiter (
    .clk_i(write_clk), .accesses_i(writes_i), .granted_o(writes_granted_o), .claimed_o(claimed), .claimants_o(writers),
    .served_o(writes), .used_o(banks_used), .indices_o(write_indices), .owners_o(owners)
  );

  function automatic logic [2*RowBytes-1:0] line_strobes(span_t span);
    logic [RowBytes-1:0] wanted = {RowBytes{1'b1}} << span.low & ~({RowBytes{1'b1}} << span.high);
    logic [1:0][RowBytes-1:0] lines = (2 * RowBytes)'(wanted) << offset_t'(span.address);
    return starts_odd(span.address) ? {lines[0], lines[1]} : lines;
  endfunction

  for (genvar port = 0; port < WritePorts; port++) begin : g_write_port
    row_t row_q, rotated_q;
    logic [2*RowBytes-1:0] strobes_q;

    always_ff @(posedge write_clk) begin
      if (writes[port].banks != '0) begin
        automatic two_lines_t twice = {row_q, row_q};
        rotated_q <= twice[{1'b0, -offset_t'(writes[port].span.address), 3'b0}+:8*RowBytes];
        strobes_q <= line_strobes(writes[port].span);
      end
      if (claimed[port]) row_q <= write_data_i[writers[port]];
    end
    assign rotated[port] = rotated_q;
    assign strobes[port] = strobes_q;
  end

  always_ff @(posedge write_clk) banks_written_q <= banks_used;

  for (genvar bank = 0; bank < BufferBanks; bank++) begin : g_bank
    index_t index_q;
    write_port_t owner_q, owner;
    row_t line;

    always_ff @(posedge write_clk) begin
      index_q <= write_indices[bank];
      owner_q <= owners[bank];
    end
    assign owner = WritePorts > 1 ? owner_q : '0;

    tpu_ram #(.Depth(BankLines), .Width($bits(row_t)), .Parts(RowBytes)) ram (
      .clk_i,
      .read_i(banks_read[bank]),
      .read_address_i(read_indices[bank]),
      .read_data_o(line),
      .write_i(banks_written_q[bank]),
      .write_address_i(index_q),
      .write_strobes_i(strobes[owner][bank%2]),
      .write_data_i(rotated[owner])
    );

    if (bank % 2 == 0) begin : g_even
      assign even_lines[bank/2] = line;
    end else begin : g_odd
      assign odd_lines[bank/2] = line;
    end
  end
endmodule
