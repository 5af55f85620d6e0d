// Sends bytes of 8 bits with no parity and one stop bit. It takes the next byte during that stop bit.
module tpu_uart_tx
  import tpu_link_pkg::*;
#(
  parameter int unsigned ClockHz = 27_000_000,
  parameter int unsigned Baud    = 3_000_000
) (
  input  logic       clk_i,
  input  logic       rst_ni,
  input  logic       valid_i,
  output logic       ready_o,
  input  logic [7:0] data_i,
  output logic       tx_o
);
  localparam logic [UartPhaseBits-1:0] Step = uart_step(ClockHz, Baud);

  logic [UartPhaseBits-1:0] phase_q;
  logic [9:0] bits_q;
  logic shifts_q;

  always_ff @(posedge clk_i) begin
    {shifts_q, phase_q} <= {1'b0, phase_q} + {1'b0, Step};
    if (ready_o) begin
      bits_q  <= {1'b1, data_i, 1'b0};
      ready_o <= !valid_i;
    end else if (shifts_q) begin
      {bits_q, tx_o} <= {1'b0, bits_q};
      ready_o <= bits_q[9:1] == '0;
    end

    if (!rst_ni) begin
      {shifts_q, phase_q} <= '0;
      {ready_o, tx_o} <= '1;
    end
  end
endmodule
