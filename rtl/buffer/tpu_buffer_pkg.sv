// How rows are named, and where their bytes lie in the unified buffer.
//
// The buffer is a list of lines of RowBytes. A row may start at any byte, and so touches at most two lines, one
// even and one odd. Even and odd lines have separate banks, so both are reached in one cycle.
package tpu_buffer_pkg;
  import tpu_config_pkg::*;

  localparam int unsigned Lines = BufferBytes / RowBytes;
  localparam int unsigned BankLines = Lines / BufferBanks;
  localparam int unsigned InsideBits = $clog2(BufferBytes);

  typedef logic [8*RowBytes-1:0] row_t;  // Flat, so that a waveform has one signal for it.
  typedef logic [$clog2(RowBytes)-1:0] offset_t;
  typedef logic [$clog2(RowBytes):0] extent_t;  // From 0 to RowBytes: a number of bytes or of lanes.
  typedef logic [InsideBits+1:0] address_t;     // Signed, with room on both sides of the buffer.
  typedef logic [$bits(address_t)-$bits(offset_t)-1:0] line_t;
  typedef logic [BufferBanks-1:0] banks_t;
  typedef logic [$clog2(BufferBanks)-1:0] bank_t;
  typedef logic [$clog2(BankLines)-1:0] index_t;

  // The lanes from `low` up to `high`. There are none if `high` is not above `low`.
  typedef struct packed {
    extent_t low;
    extent_t high;
  } lanes_t;

  // The bytes from `low` up to `high` of the row at `address`. The rest of the row may lie outside the buffer.
  typedef struct packed {
    address_t address;
    extent_t  low;
    extent_t  high;
  } span_t;

  // A span and the banks that it needs. With no banks, it asks for nothing.
  typedef struct packed {
    banks_t banks;
    span_t  span;
  } access_t;

  // ---- Guards. Positions and limits come sign-extended from PositionBits ----

  function automatic logic passes(logic [31:0] position, logic [31:0] limit);
    logic unused_signs = ^{position, limit};
    return limit[31] || position[PositionBits-1:0] < limit[PositionBits-1:0];
  endfunction

  function automatic logic is_lane(logic [31:0] number, extent_t lanes);
    return number >> $bits(extent_t) == '0 && extent_t'(number) < lanes;
  endfunction

  function automatic lanes_t guarded_lanes(logic [31:0] position, logic [31:0] limit, extent_t lanes);
    logic [PositionBits:0] to_limit = (PositionBits + 1)'(33'(limit) - {position[31], position});
    if (limit[31]) return '{low: '0, high: lanes};
    return '{
      low: !position[31] ? '0 : is_lane(~position, lanes) ? -extent_t'(position) : lanes,
      high: to_limit[PositionBits] ? '0 : is_lane(32'(to_limit[PositionBits-1:0]), lanes) ? extent_t'(to_limit) : lanes
    };
  endfunction

  function automatic logic includes(lanes_t lanes, extent_t lane);
    return lane >= lanes.low && lane < lanes.high;
  endfunction

  // ---- Spans ----

  // A position that is far from the buffer becomes an address that is merely past its end.
  function automatic address_t address_of(logic [31:0] position);
    logic [31:InsideBits] upper = position[31:InsideBits];
    return {upper == '1, upper != '0, position[InsideBits-1:0]};
  endfunction

  // `size` is the base-two logarithm of an element's bytes.
  function automatic span_t span_of(logic [31:0] position, lanes_t lanes, logic [1:0] size);
    return '{address: address_of(position), low: lanes.low << size, high: lanes.high << size};
  endfunction

  function automatic logic starts_odd(address_t address);
    return 1'(address >> $bits(offset_t));
  endfunction

  // The row's odd line, or its even one.
  function automatic line_t line_of(address_t address, logic odd);
    line_t first = line_t'(address >> $bits(offset_t));
    return odd ? first | line_t'(1) : (first + 1'b1) & ~line_t'(1);
  endfunction

  function automatic logic touches(span_t span, logic odd);
    extent_t in_first_line = extent_t'(RowBytes) - extent_t'(offset_t'(span.address));
    return span.low < span.high
        && (odd == starts_odd(span.address) ? span.low < in_first_line : span.high > in_first_line);
  endfunction

  function automatic logic is_outside(span_t span);
    logic outside = 1'b0;
    if (line_of(span.address, 1'b0) >= line_t'(Lines)) outside |= touches(span, 1'b0);
    if (line_of(span.address, 1'b1) >= line_t'(Lines)) outside |= touches(span, 1'b1);
    return outside;
  endfunction

  // All of a line's upper bits are folded into its bank, so that a stride of a power of two visits every bank.
  function automatic bank_t bank_of(address_t address, logic odd);
    localparam int unsigned FoldBits = BufferBanks > 2 ? $clog2(BufferBanks / 2) : 1;
    logic [31:0] folded = 32'(line_of(address, odd)) / 2 % (1 << $clog2(Lines / 2));
    for (int unsigned shift = FoldBits; shift < $clog2(Lines / 2); shift *= 2) folded ^= folded >> shift;
    return bank_t'(folded << 1) | bank_t'(odd);
  endfunction

  function automatic index_t index_of(address_t address, logic odd);
    return index_t'(line_of(address, odd) >> $bits(bank_t));
  endfunction

  function automatic banks_t banks_of(span_t span);
    banks_t even = banks_t'(touches(span, 1'b0)) << bank_of(span.address, 1'b0);
    banks_t odd = banks_t'(touches(span, 1'b1)) << bank_of(span.address, 1'b1);
    return even | odd;
  endfunction
endpackage
