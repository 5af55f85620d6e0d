// Receives bytes of 8 bits with no parity. A byte without its stop bit is dropped.
module tpu_uart_rx
  import tpu_link_pkg::*;
#(
  parameter int unsigned ClockHz = 27_000_000,
  parameter int unsigned Baud    = 3_000_000
) (
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       rx_i,     // Asynchronous.
  output logic       valid_o,  // For one cycle.
  output logic [7:0] data_o
);
  localparam logic [UartPhaseBits-1:0] Step = uart_step(ClockHz, Baud);
  // Half a bit, less the two cycles that it takes to see the edge and the carry.
  localparam logic [UartPhaseBits-1:0] FirstPhase = UartPhaseBits'(2 ** (UartPhaseBits - 1)) + 2 * Step;
  localparam logic [3:0] StopBit = 9;

  logic [UartPhaseBits-1:0] phase_q;
  logic [3:0] bit_q;
  logic unsettled_q, line_q, earlier_q, busy_q, samples_q;

  always_ff @(posedge clk_i) begin
    {earlier_q, line_q, unsettled_q} <= {line_q, unsettled_q, rx_i};
    {samples_q, phase_q} <= {1'b0, phase_q} + {1'b0, Step};
    valid_o <= 1'b0;

    if (!busy_q) begin
      busy_q <= earlier_q && !line_q;
      {samples_q, phase_q} <= {1'b0, FirstPhase};
      bit_q <= '0;
    end else if (samples_q) begin
      bit_q <= bit_q + 1'b1;
      if (bit_q == StopBit) valid_o <= line_q;
      else data_o <= {line_q, data_o[7:1]};
      // Stopping in the middle of the stop bit leaves time for a sender that is fast.
      if (bit_q == StopBit || (bit_q == '0 && line_q)) busy_q <= 1'b0;
    end

    if (!rst_ni) {earlier_q, line_q, unsettled_q, busy_q, valid_o, data_o} <= '0;
  end
endmodule
