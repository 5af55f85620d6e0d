// A sum or a lane, under the same two names as an operand.
module tpu_view_word #(
  parameter int unsigned Bits = 32
) (
  // verilator tracing_off
  input logic [Bits-1:0] bits_i
  // verilator tracing_on
);
  // verilator lint_off UNUSEDSIGNAL
  logic [31:0] as_int, as_float;
  // verilator lint_on UNUSEDSIGNAL

  assign as_int = 32'(signed'(bits_i));
  assign as_float = as_int;
endmodule
