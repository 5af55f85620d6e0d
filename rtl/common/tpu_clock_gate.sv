// The clock of a block that often rests. `enable_i` may be low only in cycles whose edge would change nothing that
// matters, so the gate can be left out, as it is unless VTPU_GATE_CLOCKS is defined: an FPGA has few clock nets.
// With it, a simulator spends no time on the block, nor on the logic that only its registers feed.
module tpu_clock_gate (
  input  logic clk_i,
  input  logic enable_i,
  output logic clk_o
);
`ifdef VTPU_GATE_CLOCKS
  logic enabled;

  always_latch begin
    if (!clk_i) enabled = enable_i;
  end
  assign clk_o = clk_i && enabled;
`else
  logic unused_enable;

  assign unused_enable = enable_i;
  assign clk_o = clk_i;
`endif
endmodule
