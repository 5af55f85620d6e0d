// Device memory in block RAM, behind tpu_memory_ports. It takes a beat a cycle, once it has cleared itself.
module tpu_block_memory #(
  parameter  int unsigned MemoryBytes = 4096,
  parameter  int unsigned BeatBytes   = 8,
  localparam int unsigned Depth       = MemoryBytes / BeatBytes,
  localparam int unsigned AddressBits = $clog2(Depth)
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,

  input  logic                   beat_valid_i,
  output logic                   beat_ready_o,
  input  logic                   beat_write_i,
  input  logic [AddressBits-1:0] beat_address_i,
  input  logic [8*BeatBytes-1:0] beat_data_i,
  input  logic [BeatBytes-1:0]   beat_strobes_i,
  output logic                   read_valid_o,
  output logic [8*BeatBytes-1:0] read_data_o
);
  // The chip reads whole beats, with bytes that nobody wrote. Clearing keeps X out of those in simulation.
  logic [AddressBits-1:0] cleared_q, write_address;
  logic reads;

  assign reads = beat_valid_i && beat_ready_o && !beat_write_i;
  // The read port has an address of its own, or Yosys takes it for the RAM's feedback and uses LUT RAM.
  assign write_address = beat_ready_o ? beat_address_i : cleared_q;

  tpu_ram #(.Depth(Depth), .Width(8 * BeatBytes), .Parts(BeatBytes)) ram (
    .clk_i, .read_i(reads), .read_address_i(beat_address_i), .read_data_o,
    .write_i(!beat_ready_o || (beat_valid_i && beat_write_i)), .write_address_i(write_address),
    .write_strobes_i(beat_ready_o ? beat_strobes_i : '1), .write_data_i(beat_ready_o ? beat_data_i : '0)
  );

  always_ff @(posedge clk_i) begin
    read_valid_o <= reads;
    if (cleared_q == AddressBits'(Depth - 1)) beat_ready_o <= 1'b1;
    else cleared_q <= cleared_q + 1'b1;
    if (!rst_ni) {cleared_q, beat_ready_o, read_valid_o} <= '0;
  end
endmodule
