// How rows are named, and where their bytes lie in the unified buffer.
//
// The buffer is a list of lines of RowBytes. A row may start at any byte, and so touches at most two lines, one
// even and one odd. Even and odd lines have separate banks, so both are reached in one cycle.
package tpu_buffer_pkg;
  import tpu_config_pkg::*;

  localparam int unsigned BankLines = BufferBytes / RowBytes / BufferBanks;

  typedef logic [8*RowBytes-1:0] row_t;  // Flat, so that a waveform has one signal for it.
  typedef logic [$clog2(RowBytes)-1:0] offset_t;
  typedef logic [$clog2(RowBytes):0] extent_t;  // From 0 to RowBytes: a number of bytes or of lanes.
  typedef logic [$clog2(BufferBanks)-1:0] bank_t;
  typedef logic [$clog2(BankLines)-1:0] index_t;

  // The lanes from `low` up to `high`. There are none if `high` is not above `low`.
  typedef struct packed {
    extent_t low;
    extent_t high;
  } lanes_t;

  // The bytes from `low` up to `high` of the row at `address`. The rest of the row may lie outside the buffer.
  typedef struct packed {
    logic [31:0] address;
    extent_t     low;
    extent_t     high;
  } span_t;

  // A span as the banks see it. With no banks, it asks for nothing.
  typedef struct packed {
    logic [BufferBanks-1:0] banks;
    bank_t [1:0]            line_banks;    // Of the even line and of the odd one.
    index_t [1:0]           line_indices;
    logic                   starts_odd;
    offset_t                offset;        // Of the row within its first line.
    extent_t                low;
    extent_t                high;
  } access_t;

  // ---- Guards ----

  function automatic logic passes(logic [31:0] position, logic [31:0] limit);
    return limit[31] || position < limit;
  endfunction

  function automatic extent_t clamp_to_lanes(logic [32:0] lane, extent_t lanes);
    if (lane[32]) return '0;
    return lane[31:0] < 32'(lanes) ? extent_t'(lane) : lanes;
  endfunction

  function automatic lanes_t guarded_lanes(logic [31:0] position, logic [31:0] limit, extent_t lanes);
    logic [32:0] wide = {position[31], position};
    if (limit[31]) return '{low: '0, high: lanes};
    return '{low: clamp_to_lanes(-wide, lanes), high: clamp_to_lanes(33'(limit) - wide, lanes)};
  endfunction

  function automatic logic includes(lanes_t lanes, int unsigned lane);
    return lane >= 32'(lanes.low) && lane < 32'(lanes.high);
  endfunction

  // ---- Spans ----

  // `size` is the base-two logarithm of an element's bytes.
  function automatic span_t span_of(logic [31:0] address, lanes_t lanes, logic [1:0] size);
    return '{address: address, low: lanes.low << size, high: lanes.high << size};
  endfunction

  function automatic logic is_outside(span_t span);
    logic [31:0] first = span.address + 32'(span.low);
    logic [31:0] last = span.address + 32'(span.high) - 1;
    return span.low < span.high && (first >= BufferBytes || last >= BufferBytes);
  endfunction

  // All of a line's upper bits are folded into its bank, so that a stride of a power of two visits every bank.
  function automatic bank_t bank_of(logic [31:0] pair, logic odd);
    localparam int unsigned FoldBits = BufferBanks > 2 ? $clog2(BufferBanks / 2) : 1;
    logic [31:0] inside_pair = pair % (1 << $clog2(BufferBytes / RowBytes / 2));
    logic [31:0] folded = '0;
    for (int unsigned shift = 0; shift < $clog2(BufferBytes / RowBytes / 2); shift += FoldBits) begin
      folded ^= inside_pair >> shift;
    end
    return bank_t'(folded << 1) | bank_t'(odd);
  endfunction

  function automatic access_t locate(span_t span);
    logic [31:0] line = span.address / RowBytes;
    logic [31:0] even_pair = (line + 1) / 2;
    logic [31:0] odd_pair = line / 2;
    extent_t first_line_bytes = extent_t'(RowBytes - span.address % RowBytes);
    access_t access = '{
      banks: '0,
      line_banks: {bank_of(odd_pair, 1'b1), bank_of(even_pair, 1'b0)},
      line_indices: {index_t'(odd_pair / (BufferBanks / 2)), index_t'(even_pair / (BufferBanks / 2))},
      starts_odd: line[0],
      offset: offset_t'(span.address),
      low: span.low,
      high: span.high
    };
    if (span.low < span.high) begin
      if (span.low < first_line_bytes) access.banks[access.line_banks[line[0]]] = 1'b1;
      if (span.high > first_line_bytes) access.banks[access.line_banks[!line[0]]] = 1'b1;
    end
    return access;
  endfunction
endpackage
