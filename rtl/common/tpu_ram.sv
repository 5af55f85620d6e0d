// A RAM with one read port and one write port. Read data comes a cycle later, and stays until the next read.
// No user relies on what a read returns for bits that are written in the same cycle.
module tpu_ram #(
  parameter  int unsigned Depth = 2,
  parameter  int unsigned Width = 8,
  parameter  int unsigned Parts = 1,  // Equal slices of a word, each with its own strobe.
  localparam int unsigned AddressBits = $clog2(Depth)
) (
  input  logic                   clk_i,
  input  logic                   read_i,
  input  logic [AddressBits-1:0] read_address_i,
  output logic [Width-1:0]       read_data_o,
  input  logic                   write_i,
  input  logic [AddressBits-1:0] write_address_i,
  input  logic [Parts-1:0]       write_strobes_i,
  input  logic [Width-1:0]       write_data_i
);
  typedef logic [Parts-1:0][Width/Parts-1:0] word_t;

  (* no_rw_check *) logic [Width-1:0] words[Depth];

  // Synthesis turns this feedback into write enables. One assignment for each part would cost the simulator
  // time in every cycle, written or not.
  function automatic word_t merged(word_t old, word_t fresh, logic [Parts-1:0] strobes);
    word_t word;
    if (&strobes) return fresh;
    for (int unsigned part = 0; part < Parts; part++) word[part] = strobes[part] ? fresh[part] : old[part];
    return word;
  endfunction

  always_ff @(posedge clk_i) begin
    if (read_i) read_data_o <= words[read_address_i];
    if (write_i) words[write_address_i] <= merged(words[write_address_i], write_data_i, write_strobes_i);
  end
endmodule
