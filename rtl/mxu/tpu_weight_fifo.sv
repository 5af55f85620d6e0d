// Holds tiles between the weights unit and the MXU. Once a tile is whole and the array's spare weights are free,
// it sends the tile's N rows in N steps. Rows that were never written go as zeros.
module tpu_weight_fifo
  import tpu_config_pkg::*;
  import tpu_mxu_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  logic        valid_i,
  output logic        ready_o,
  input  weight_row_t row_i,

  output logic        wants_step_o,
  input  logic        step_i,
  output logic        load_o,         // `weights_o` is a tile's first row.
  output operands_t   weights_o,
  output logic        staged_o,       // The array's spare weights can be swapped in.
  output logic        staged_float_o,
  input  logic        swap_i
);
  localparam int unsigned Rows = WeightTiles * Array;

  typedef logic [$clog2(Rows)-1:0] address_t;
  typedef struct packed {
    logic       is_float;
    row_count_t last_row;
  } tile_t;

  address_t write_tile_q, read_tile_q;
  row_count_t write_row_q, read_row_q;
  tile_t tile;
  operands_t stored;
  logic has_tile, claimed_q, blank_q, writes, sending, reads, reads_last;

  function automatic address_t tile_after(address_t address);
    return address == address_t'(Rows - Array) ? '0 : address + address_t'(Array);
  endfunction

  assign writes = valid_i && ready_o;
  assign sending = read_row_q != '0 || (has_tile && !claimed_q);
  assign reads = sending && step_i;
  assign reads_last = reads && read_row_q == row_count_t'(Array - 1);
  assign wants_step_o = sending || load_o;
  assign weights_o = blank_q ? '0 : stored;

  tpu_fifo #(.item_t(tile_t), .Depth(WeightTiles)) tiles (
    .clk_i, .rst_ni, .room_o(ready_o), .push_i(writes && row_i.ends_tile), .item_i({row_i.is_float, write_row_q}),
    .valid_o(has_tile), .pop_i(reads_last), .item_o(tile)
  );

  tpu_ram #(.Depth(Rows), .Width($bits(operands_t))) rows (
    .clk_i,
    .read_i(reads),
    .read_address_i(read_tile_q + address_t'(read_row_q)),
    .read_data_o(stored),
    .write_i(writes),
    .write_address_i(write_tile_q + address_t'(write_row_q)),
    .write_strobes_i(1'b1),
    .write_data_i(row_i.values)
  );

  always_ff @(posedge clk_i) begin
    if (writes) write_row_q <= row_i.ends_tile ? '0 : write_row_q + 1'b1;
    if (writes && row_i.ends_tile) write_tile_q <= tile_after(write_tile_q);

    if (step_i) begin
      load_o <= sending && read_row_q == '0;
      if (load_o) staged_o <= 1'b1;
      if (swap_i) {claimed_q, staged_o} <= '0;
    end
    if (reads) begin
      blank_q <= read_row_q > tile.last_row;
      read_row_q <= reads_last ? '0 : read_row_q + 1'b1;
      if (read_row_q == '0) {claimed_q, staged_float_o} <= {1'b1, tile.is_float};
      if (reads_last) read_tile_q <= tile_after(read_tile_q);
    end

    if (!rst_ni) {write_tile_q, write_row_q, read_tile_q, read_row_q, claimed_q, staged_o, load_o} <= '0;
  end
endmodule
