// Says when an SDRAM is owed a refresh, and takes it through power-up: a pause of 200 us, eight refreshes at
// the usual interval, and the mode register.
module tpu_sdram_upkeep #(
  parameter int unsigned ClockHz           = 50_000_000,
  parameter int unsigned RefreshIntervalNs = 7800
) (
  input  logic clk_i,
  input  logic rst_ni,
  output logic refresh_due_o,
  input  logic refreshed_i,
  output logic mode_due_o,
  input  logic mode_loaded_i,
  output logic started_o
);
  localparam int unsigned IntervalCycles = 32'(64'(RefreshIntervalNs) * 64'(ClockHz) / 1_000_000_000);
  localparam int unsigned PauseIntervals = ClockHz / 5000 / IntervalCycles + 1;
  localparam int unsigned FirstRefreshes = 8;

  typedef logic [$clog2(IntervalCycles)-1:0] cycles_t;
  typedef logic [$clog2(PauseIntervals+FirstRefreshes+1)-1:0] intervals_t;

  cycles_t cycles_q;
  intervals_t intervals_q;  // Until the mode register is due.
  logic ticks_q;

  always_ff @(posedge clk_i) begin
    ticks_q <= cycles_q == cycles_t'(IntervalCycles - 2);
    cycles_q <= ticks_q ? '0 : cycles_q + 1'b1;
    if (refreshed_i) refresh_due_o <= 1'b0;
    if (ticks_q) begin
      NeverSkipsARefresh : assert (!rst_ni || !refresh_due_o);
      refresh_due_o <= intervals_q <= intervals_t'(FirstRefreshes);
      if (intervals_q != '0) intervals_q <= intervals_q - 1'b1;
    end
    mode_due_o <= intervals_q == '0 && !started_o && !mode_loaded_i;
    if (mode_loaded_i) started_o <= 1'b1;
    if (!rst_ni) begin
      cycles_q <= '0;
      intervals_q <= intervals_t'(PauseIntervals + FirstRefreshes);
      {ticks_q, refresh_due_o, mode_due_o, started_o} <= '0;
    end
  end
endmodule
