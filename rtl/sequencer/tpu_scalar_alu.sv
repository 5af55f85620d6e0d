// The sequencer's arithmetic. Every result is ready in the same cycle but a product's, which takes a cycle for
// each bit of `x_i` up to its highest one: addresses are seldom multiplied, and FPGAs have few multipliers.
module tpu_scalar_alu
  import tpu_isa_pkg::*;
(
  input  logic        clk_i,
  input  logic        valid_i,  // The inputs stay until `done_o`.
  input  opcode_e     opcode_i,
  input  logic [31:0] a_i,
  input  logic [31:0] x_i,
  output logic        done_o,
  output logic [31:0] result_o
);
  logic multiplying_q;
  logic [31:0] product_q, addend_q, bits_left_q;

  assign done_o = opcode_i != OpcodeMul || (multiplying_q && bits_left_q == '0);

  always_ff @(posedge clk_i) begin
    multiplying_q <= valid_i && !done_o;
    if (multiplying_q) begin
      if (bits_left_q[0]) product_q <= product_q + addend_q;
      addend_q <= addend_q << 1;
      bits_left_q <= bits_left_q >> 1;
    end else begin
      product_q <= '0;
      addend_q <= a_i;
      bits_left_q <= x_i;
    end
  end

  always_comb begin
    case (opcode_i)
      OpcodeAdd: result_o = a_i + x_i;
      OpcodeSub: result_o = a_i - x_i;
      OpcodeAnd: result_o = a_i & x_i;
      OpcodeOr:  result_o = a_i | x_i;
      OpcodeXor: result_o = a_i ^ x_i;
      OpcodeShl: result_o = a_i << x_i[4:0];
      OpcodeShr: result_o = a_i >> x_i[4:0];
      OpcodeSra: result_o = signed'(a_i) >>> x_i[4:0];
      OpcodeMin: result_o = signed'(a_i) < signed'(x_i) ? a_i : x_i;
      OpcodeMax: result_o = signed'(a_i) < signed'(x_i) ? x_i : a_i;
      default:   result_o = product_q;
    endcase
  end
endmodule
