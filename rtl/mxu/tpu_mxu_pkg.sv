// The numbers that enter and leave the systolic array.
package tpu_mxu_pkg;
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;

  // A BF16 number, or an integer in the low nine bits: a byte less its zero point.
  localparam int unsigned IntegerBits = 9;
  localparam int unsigned OperandBits = FloatingPoint ? 16 : IntegerBits;
  // A column of integer products needs fewer bits than an accumulator.
  localparam int unsigned ColumnBits = FloatingPoint ? 32 : 2 * IntegerBits - 1 + $clog2(Array);
  localparam int unsigned SourceBytes = FloatingPoint ? 2 * Array : Array;

  typedef logic [8*SourceBytes-1:0] source_row_t;
  typedef logic [OperandBits-1:0] operand_t;
  typedef operand_t [Array-1:0] operands_t;
  typedef logic [ColumnBits-1:0] column_sum_t;
  typedef column_sum_t [Array-1:0] column_sums_t;
  typedef logic [Array-1:0][31:0] sums_t;
  typedef logic [$clog2(AccumulatorRows)-1:0] accumulator_t;
  typedef logic [$clog2(Array+1)-1:0] row_count_t;

  // What the cells do. It changes only while the array is empty.
  typedef struct packed {
    logic       is_float;
    row_count_t taps;
  } mode_t;

  // How to turn a buffer row into operands.
  typedef struct packed {
    logic       is_float;
    logic       is_signed;
    logic [7:0] zero;
    lanes_t     lanes;
  } source_format_t;

  typedef struct packed {
    logic      is_float;
    logic      ends_tile;
    operands_t values;
  } weight_row_t;

  // What becomes of a row's sums.
  typedef struct packed {
    logic         ends_instruction;
    logic         kept;
    logic         adds;
    accumulator_t row;
  } destination_t;

  function automatic logic is_operand(element_e element);
    return element == ElementInt8 || element == ElementUint8 || (FloatingPoint && element == ElementBf16);
  endfunction

  function automatic source_format_t source_format(element_e element, logic [7:0] zero, lanes_t lanes);
    return '{
      is_float: FloatingPoint && element == ElementBf16,
      is_signed: element == ElementInt8,
      zero: zero,
      lanes: lanes
    };
  endfunction

  function automatic operands_t operands_of(source_row_t row, source_format_t format);
    // Adding 128 to both a signed byte and its zero point makes them unsigned, and keeps their difference.
    logic [7:0] offset = {format.is_signed, 7'b0};
    logic [IntegerBits-1:0] zero = {1'b0, format.zero ^ offset};
    operands_t operands = operands_t'(row);
    if (!FloatingPoint || !format.is_float) begin
      for (int unsigned lane = 0; lane < Array; lane++) begin
        logic [IntegerBits-1:0] centred = {1'b0, row[8*lane+:8] ^ offset} - zero;
        operands[lane] = operand_t'(centred);
      end
    end
    if (format.lanes != {extent_t'(0), extent_t'(Array)}) begin
      for (int unsigned lane = 0; lane < Array; lane++) begin
        operands[lane] &= {OperandBits{includes(format.lanes, extent_t'(lane))}};
      end
    end
    return operands;
  endfunction
endpackage
