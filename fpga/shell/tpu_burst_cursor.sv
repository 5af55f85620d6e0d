// Takes a burst from an AXI4 address channel, and steps through its beats. A burst stays within 4 KiB, so it is
// wholly inside the memory or wholly outside.
module tpu_burst_cursor #(
  parameter  int unsigned MemoryBytes = 4096,
  parameter  int unsigned BeatBytes   = 8,
  localparam int unsigned AddressBits = $clog2(MemoryBytes / BeatBytes)
) (
  input  logic                   clk_i,
  input  logic                   rst_ni,
  input  logic                   valid_i,
  output logic                   ready_o,
  input  logic                   id_i,
  input  logic [31:0]            address_i,
  input  logic [7:0]             length_i,

  output logic                   active_o,
  input  logic                   next_i,
  output logic                   id_o,
  output logic [AddressBits-1:0] address_o,  // In beats.
  output logic                   last_o,
  output logic                   outside_o
);
  localparam int unsigned PageBits = $clog2(4096 / BeatBytes);

  logic [7:0] left_q;

  assign ready_o = !active_o;

  always_ff @(posedge clk_i) begin
    if (ready_o) begin
      active_o <= valid_i;
      id_o <= id_i;
      address_o <= AddressBits'(address_i / BeatBytes);
      outside_o <= address_i / 4096 >= MemoryBytes / 4096;
      left_q <= length_i;
      last_o <= length_i == '0;
    end else if (next_i) begin
      active_o <= !last_o;
      address_o[PageBits-1:0] <= address_o[PageBits-1:0] + 1'b1;
      left_q <= left_q - 1'b1;
      last_o <= left_q == 8'd1;
    end
    if (!rst_ni) active_o <= 1'b0;
  end
endmodule
