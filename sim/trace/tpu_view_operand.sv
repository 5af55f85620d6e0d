// An operand of the MXU in both of its meanings. GTKWave shows no floating-point format narrower than FP32.
module tpu_view_operand
  import tpu_mxu_pkg::*;
(
  // verilator tracing_off
  input operand_t bits_i
  // verilator tracing_on
);
  // verilator lint_off UNUSEDSIGNAL
  logic [31:0] as_int, as_float;
  // verilator lint_on UNUSEDSIGNAL

  assign as_int = 32'(signed'(bits_i[IntegerBits-1:0]));
  assign as_float = 32'(bits_i) << 16;
endmodule
