// Two banks of sums, for even rows and for odd ones. The MXU adds to a row in each cycle, and the activation
// stage reads whichever bank the MXU is not reading.
module tpu_accumulators
  import tpu_config_pkg::*;
  import tpu_float_pkg::*;
  import tpu_mxu_pkg::*;
(
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         valid_i,
  input  destination_t destination_i,
  input  destination_t next_i,           // The one that follows, if it is valid in the cycle after `take_i`.
  output logic         ready_o,          // Low for a cycle if the row is still being written.
  input  logic         take_i,
  input  logic         is_float_i,
  input  column_sums_t sums_i,           // In the cycle after `take_i`.
  output logic         finished_o,       // An instruction's last row is being written.

  input  logic         drain_valid_i,
  output logic         drain_granted_o,
  input  accumulator_t drain_row_i,
  output sums_t        drained_o         // In the cycle after the grant.
);
  logic writes_q, adds_q, drained_bank_q, reads, unused_next;
  accumulator_t row_q;
  sums_t stored[2], total;

  assign reads = valid_i && ready_o && destination_i.kept && destination_i.adds;
  assign drain_granted_o = !(reads && destination_i.row[0] == drain_row_i[0]);
  assign unused_next = next_i.ends_instruction;
  assign drained_o = stored[drained_bank_q];

  always_ff @(posedge clk_i) begin
    writes_q <= rst_ni && take_i && destination_i.kept;
    ready_o <= !(take_i && destination_i.kept && next_i.kept && next_i.adds && next_i.row == destination_i.row);
    finished_o <= rst_ni && take_i && destination_i.ends_instruction;
    drained_bank_q <= drain_row_i[0];
    adds_q <= destination_i.adds;
    row_q <= destination_i.row;
  end

  // As a function of its own, it has local variables in the simulator, and so vectorizes. Verilator 5.006 allows
  // that only if no index can pass the end of `lanes`.
  function automatic void add(sums_t old, column_sums_t sums, logic floats, output sums_t result);
    // verilator no_inline_task
    logic [2**$clog2(Array)-1:0][31:0] lanes = '0;
    logic unused_lanes = ^lanes;
    if (FloatingPoint && floats) begin
      for (int unsigned lane = 0; lane < Array; lane++) lanes[lane] = float_add(old[lane], 32'(sums[lane]));
    end else begin
      for (int unsigned lane = 0; lane < Array; lane++) lanes[lane] = old[lane] + 32'(signed'(sums[lane]));
    end
    result = sums_t'(lanes);
  endfunction

  always_comb begin
    total = 'x;
    if (writes_q) add(adds_q ? stored[row_q[0]] : '0, sums_i, is_float_i && adds_q, total);
  end

  for (genvar bank = 0; bank < 2; bank++) begin : g_bank
    logic for_mxu;
    assign for_mxu = reads && destination_i.row[0] == 1'(bank);

    tpu_ram #(.Depth(AccumulatorRows / 2), .Width($bits(sums_t))) ram (
      .clk_i,
      .read_i(for_mxu || (drain_valid_i && drain_row_i[0] == 1'(bank))),
      .read_address_i(for_mxu ? destination_i.row[$bits(accumulator_t)-1:1] : drain_row_i[$bits(accumulator_t)-1:1]),
      .read_data_o(stored[bank]),
      .write_i(writes_q && row_q[0] == 1'(bank)),
      .write_address_i(row_q[$bits(accumulator_t)-1:1]),
      .write_strobes_i(1'b1),
      .write_data_i(total)
    );
  end
endmodule
