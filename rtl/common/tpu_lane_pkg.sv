// What the units with 32-bit lanes share: moving elements between rows and lanes, and fixed-point rescaling.
package tpu_lane_pkg;
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;

  localparam int unsigned RowWords = RowBytes / 4;

  typedef logic [RowWords-1:0][31:0] words_t;

  // Puts each element in the low bits of a lane. `size` is the base-two logarithm of an element's bytes.
  function automatic words_t spread(row_t row, logic [1:0] size);
    words_t words = row;
    if (size == 0) for (int unsigned lane = 0; lane < RowWords; lane++) words[lane][7:0] = row[8*lane+:8];
    if (size == 1) for (int unsigned lane = 0; lane < RowWords; lane++) words[lane][15:0] = row[16*lane+:16];
    return words;
  endfunction

  // The reverse. Bytes past the last element are arbitrary.
  function automatic row_t gather(words_t words, logic [1:0] size);
    row_t row = words;
    if (size == 0) for (int unsigned lane = 0; lane < RowWords; lane++) row[8*lane+:8] = words[lane][7:0];
    if (size == 1) for (int unsigned lane = 0; lane < RowWords; lane++) row[16*lane+:16] = words[lane][15:0];
    return row;
  endfunction

  function automatic logic [31:0] clamp(int x, int low, int high);
    int raised = x < low ? low : x;
    return raised > high ? high : raised;
  endfunction

  // ---- A rescale is `round_shift(high_product(multiply(x << left_shift(e), m)), right_shift(e))` ----

  function automatic logic [4:0] left_shift(logic [5:0] exponent);
    return exponent[5] ? '0 : exponent[4:0];
  endfunction

  function automatic logic [5:0] right_shift(logic [5:0] exponent);
    return exponent[5] ? -exponent : '0;
  endfunction

  function automatic logic [63:0] multiply(int x, int y);
    return longint'(x) * longint'(y);
  endfunction

  // Only the square of -2^31 reaches bit 62 of a positive product.
  function automatic logic [31:0] high_product(logic [63:0] product);
    return product[63:62] == 2'b01 ? 32'h7fff_ffff : 32'((product + (64'd1 << 30)) >> 31);
  endfunction

  // Divides by 2^shift, for a shift of at most 32, to nearest with ties away from zero.
  function automatic logic [31:0] round_shift(int x, logic [5:0] shift);
    logic signed [33:0] half = (34'sd1 << shift) >>> 1;
    logic signed [33:0] nudged = 34'(x) + half - 34'(x < 0 && shift != '0);
    return 32'(nudged >>> shift);
  endfunction
endpackage
