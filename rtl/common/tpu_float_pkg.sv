// FP32 and BF16 arithmetic: round to nearest even, subnormals flushed to zero, one NaN.
//
// The MXU's two operations choose with masks and use only 32-bit values. That costs a little area, and lets
// the C++ compiler turn the simulated array into SIMD code.
package tpu_float_pkg;
  typedef logic [31:0] bits_t;

  localparam bits_t SignBit = 32'h8000_0000;
  localparam bits_t Infinity = 32'h7f80_0000;
  localparam bits_t QuietNan = 32'h7fc0_0000;
  localparam bits_t One = 32'h3f80_0000;
  localparam bits_t HiddenBit = 32'h0080_0000;

  // All ones if `a < b`. The two must differ by less than 2^31.
  function automatic bits_t below(bits_t a, bits_t b);
    return -((a - b) >> 31);
  endfunction

  function automatic bits_t choose(bits_t mask, bits_t if_set, bits_t if_clear);
    return if_set & mask | if_clear & ~mask;
  endfunction

  function automatic bits_t magnitude(bits_t x);
    return x & ~SignBit & ~below(x & ~SignBit, HiddenBit);
  endfunction

  function automatic bits_t significand(bits_t flushed_magnitude);
    return flushed_magnitude & (HiddenBit - 1) | HiddenBit & below(0, flushed_magnitude);
  endfunction

  function automatic logic is_nan(bits_t x);
    return (x & ~SignBit) > Infinity;
  endfunction

  // The product of two BF16 numbers, each given as FP32.
  function automatic bits_t bf16_multiply(bits_t a, bits_t b);
    bits_t a_size = magnitude(a);
    bits_t b_size = magnitude(b);
    bits_t product = (a >> 16 & 32'h7f | 32'h80) * (b >> 16 & 32'h7f | 32'h80);
    bits_t carry = product >> 15;
    bits_t exponents = (a_size >> 23) + (b_size >> 23) + carry;
    bits_t finite = (exponents - 127) << 23 | choose(-carry, product << 8, product << 9) & (HiddenBit - 1);
    bits_t any_zero = below(a_size, 1) | below(b_size, 1);
    bits_t any_special = ~(below(a_size, Infinity) & below(b_size, Infinity));
    bits_t nan = below(Infinity, a_size) | below(Infinity, b_size) | any_zero & any_special;
    bits_t size = choose(any_special | below(127 + 254, exponents), Infinity,
                         finite & ~any_zero & below(127, exponents));
    return choose(nan, QuietNan, (a ^ b) & SignBit | size);
  endfunction

  function automatic bits_t float_add(bits_t a, bits_t b);
    bits_t a_size = magnitude(a);
    bits_t b_size = magnitude(b);
    bits_t swaps = below(a_size, b_size);
    bits_t major = choose(swaps, b_size, a_size);
    bits_t minor = choose(swaps, a_size, b_size);
    bits_t subtracts = -((a ^ b) >> 31);

    // Three more bits below the significands are enough to round correctly, if the last is sticky.
    bits_t gap = (major >> 23) - (minor >> 23);
    bits_t shift = (gap | below(31, gap)) & 31;
    bits_t whole = significand(minor) << 3;
    bits_t kept = whole >> shift;
    bits_t aligned = kept | (below(kept << shift, whole) & 1);
    bits_t sum = (significand(major) << 3) + (aligned ^ subtracts) - subtracts;
    bits_t is_zero = below(sum, 1);

    // Moves the leading one to bit 27.
    bits_t by16 = below(sum, 1 << 12);
    bits_t sum16 = choose(by16, sum << 16, sum);
    bits_t by8 = below(sum16, 1 << 20);
    bits_t sum8 = choose(by8, sum16 << 8, sum16);
    bits_t by4 = below(sum8, 1 << 24);
    bits_t sum4 = choose(by4, sum8 << 4, sum8);
    bits_t by2 = below(sum4, 1 << 26);
    bits_t sum2 = choose(by2, sum4 << 2, sum4);
    bits_t by1 = below(sum2, 1 << 27);
    bits_t normal = choose(by1, sum2 << 1, sum2);
    bits_t moved = by16 & 16 | by8 & 8 | by4 & 4 | by2 & 2 | by1 & 1;

    // The hidden bit, and any carry out of the rounding, add to the exponent.
    bits_t rounded = (((major >> 23) - moved) << 23) + ((normal + 7 + (normal >> 4 & 1)) >> 4);
    bits_t finite = rounded & ~is_zero & ~below(major >> 23, moved);
    bits_t size = choose(below(major, Infinity) & below(finite >> 23, 255), finite, Infinity);
    bits_t sign = choose(is_zero, a & b, choose(swaps, b, a)) & SignBit;
    bits_t nan = below(Infinity, major) | ~below(minor, Infinity) & subtracts;
    return choose(nan, QuietNan, sign | size);
  endfunction

  // Rounds a non-zero `value`, whose bit 63 has the biased exponent `top`.
  function automatic bits_t round_to_float(logic negative, int top, logic [63:0] value);
    logic [63:0] normal = value;
    int exponent = top;
    logic [24:0] rounded;
    for (int unsigned stage = 0; stage < 6; stage++) begin
      if (normal >> (64 - (32 >> stage)) == '0) begin
        normal <<= 32 >> stage;
        exponent -= 32 >> stage;
      end
    end
    rounded = 25'(normal[63:40]) + 25'(normal[39] && (normal[40] || normal[38:0] != '0));
    exponent += int'(rounded[24]);
    if (exponent < 1) return {negative, 31'b0};
    if (exponent > 254) return {negative, Infinity[30:0]};
    return {negative, exponent[7:0], 23'(rounded[23:0])};
  endfunction

  function automatic logic [63:0] sticky_shift(logic [63:0] value, int unsigned distance);
    logic [5:0] shift = distance > 63 ? '1 : distance[5:0];
    return value >> shift | 64'((value & ~({64{1'b1}} << shift)) != '0);
  endfunction

  function automatic bits_t float_multiply_add(bits_t a, bits_t b, bits_t c);
    bits_t a_size = magnitude(a);
    bits_t b_size = magnitude(b);
    bits_t c_size = magnitude(c);
    logic product_sign = a[31] ^ b[31];
    logic product_zero = a_size == '0 || b_size == '0;
    logic product_infinite = a_size == Infinity || b_size == Infinity;
    int product_exponent = int'(a_size >> 23) + int'(b_size >> 23) - 127;
    int c_exponent = c_size == '0 ? product_exponent : int'(c_size >> 23);
    // In both terms, bit 59 has the term's exponent.
    logic [63:0] product = (64'(significand(a_size)) * 64'(significand(b_size))) << 13;
    logic [63:0] addend = 64'(significand(c_size)) << 36;
    logic c_leads = c_exponent > product_exponent;
    logic [63:0] leading = c_leads ? addend : product;
    logic [63:0] trailing = sticky_shift(c_leads ? product : addend,
                                         c_leads ? c_exponent - product_exponent : product_exponent - c_exponent);
    logic [63:0] sum = product_sign == c[31] ? leading + trailing : leading - trailing;

    if (is_nan(a) || is_nan(b) || is_nan(c) || (product_infinite && product_zero)) return QuietNan;
    if (product_infinite && c_size == Infinity && product_sign != c[31]) return QuietNan;
    if (product_infinite) return {product_sign, Infinity[30:0]};
    if (c_size == Infinity || (product_zero && c_size != '0)) return c;
    if (sum == '0) return {product_sign && c[31], 31'b0};
    return round_to_float((c_leads ? c[31] : product_sign) ^ sum[63], (c_leads ? c_exponent : product_exponent) + 4,
                          sum[63] ? -sum : sum);
  endfunction

  // An unsigned number that sorts as `x` does, with -0 below +0.
  function automatic bits_t float_rank(bits_t x);
    return x[31] ? ~(SignBit | magnitude(x)) : SignBit | magnitude(x);
  endfunction

  function automatic bits_t float_extreme(bits_t a, bits_t b, logic greater);
    bits_t chosen = (float_rank(a) < float_rank(b)) == greater ? b : a;
    return is_nan(a) || is_nan(b) ? QuietNan : chosen & SignBit | magnitude(chosen);
  endfunction

  function automatic logic float_compare(bits_t a, bits_t b, logic if_less, logic if_equal);
    if (is_nan(a) || is_nan(b)) return 1'b0;
    if (a == b || (magnitude(a) | magnitude(b)) == '0) return if_equal;
    return if_less && float_rank(a) < float_rank(b);
  endfunction

  function automatic bits_t integer_to_float(bits_t x);
    return x == '0 ? '0 : round_to_float(x[31], 127 + 31, {x[31] ? -x : x, 32'b0});
  endfunction

  function automatic bits_t float_to_integer(bits_t x, logic to_nearest);
    // From 0.5 up, with 32 bits of fraction.
    logic [63:0] fixed = 64'(significand(magnitude(x))) << 6'(x[30:23] - 8'd118);
    bits_t size = fixed[63:32] + 32'(to_nearest && fixed[31] && (fixed[32] || fixed[30:0] != '0));
    if (is_nan(x) || x[30:23] < 126) return '0;
    if (x[30:23] >= 127 + 31) return x[31] ? SignBit : ~SignBit;
    return x[31] ? -size : size;
  endfunction

  function automatic logic [15:0] round_to_bf16(bits_t x);
    bits_t rounded = x & SignBit | (magnitude(x) + 32'h7fff + 32'(x[16]));
    return 16'((is_nan(x) ? QuietNan : rounded) >> 16);
  endfunction
endpackage
