// The address generator of every unit: walks a nest of loops, one iteration a cycle, and moves a set of
// cursors and guards along with it. It keeps the operands that describe the nest.
// The first iteration is valid in the cycle after `start_i`, which must follow a cycle in which none is.
module tpu_walker
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
#(
  parameter  int unsigned Loops      = 2,
  parameter  int unsigned Cursors    = 1,
  parameter  int unsigned Guards     = 0,
  parameter  int unsigned IndexBits  = 1,
  parameter  int unsigned FirstBits  = PositionBits,  // The width of cursor 0. Outputs are sign-extended.
  localparam int unsigned GuardPorts = Guards > 0 ? Guards : 1
) (
  input  logic                        clk_i,
  input  logic                        rst_ni,
  input  set_t                        set_i,
  input  logic                        start_i,
  output logic                        valid_o,
  input  logic                        next_i,     // Only while valid.
  output logic [1:0][IndexBits-1:0]   indices_o,  // The low bits, for the two inner loops.
  output logic [Loops-1:0]            first_o,    // Bit d: loop d is at index 0.
  output logic [Loops-1:0]            last_o,
  output logic [Cursors-1:0][31:0]    cursors_o,
  output logic [GuardPorts-1:0][31:0] guards_o,
  output logic [GuardPorts-1:0][31:0] limits_o
);
  typedef logic [$clog2(MaxLoops)-1:0] level_t;
  typedef logic [$clog2(CursorOperands)-1:0] entry_t;

  logic unused_value;
  assign unused_value = ^set_i.value;

  // Only one loop advances in a cycle, so all share one counter, and keep their counts in LUT RAM.
  logic [CountBits-1:0] last_indices[MaxLoops], advances_left[MaxLoops];
  logic [Loops-1:0] single_q;  // Bit d: loop d has only one index.

  // Adding one to the `last` bits carries through the loops that restart, and stops at the loop that advances.
  logic [Loops-1:0] restarts, advances;
  level_t level;

  always_comb begin
    {restarts, advances, level} = 'x;
    if (next_i) begin
      restarts = last_o & ~(last_o + 1'b1);
      advances = ~last_o & (last_o + 1'b1);
      level = {|(8'(advances) & 8'hf0), |(8'(advances) & 8'hcc), |(8'(advances) & 8'haa)};
    end
  end

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      valid_o   <= 1'b1;
      indices_o <= '0;
      first_o   <= '1;
      last_o    <= single_q;
    end else if (next_i) begin
      automatic logic [CountBits-1:0] left = (first_o & advances) != '0 ? last_indices[level] : advances_left[level];
      advances_left[level] <= left - 1'b1;
      valid_o <= !(&last_o);
      first_o <= (first_o | restarts) & ~advances;
      last_o <= restarts & single_q | (left == 1 ? advances : '0) | last_o & ~restarts;
      indices_o[0] <= last_o[0] ? '0 : indices_o[0] + 1'b1;
      if (last_o[0]) indices_o[1] <= last_o[1] ? '0 : indices_o[1] + 1'b1;
    end
    if (!rst_ni) valid_o <= 1'b0;

    if (set_i.valid) begin
      if (32'(set_i.operand) / MaxLoops == CountOperand / MaxLoops) begin
        last_indices[level_t'(set_i.operand)] <= set_i.value[CountBits-1:0];
        for (int unsigned loop = 0; loop < Loops; loop++) begin
          if (level_t'(set_i.operand) == level_t'(loop)) single_q[loop] <= set_i.value[CountBits-1:0] == '0;
        end
      end
    end
  end

  for (genvar cursor = 0; cursor < Cursors + Guards; cursor++) begin : g_cursor
    localparam int unsigned Bits = cursor == 0 ? FirstBits : PositionBits;

    // A position rests at zero, so its base is just one more step, and it needs no multiplexer.
    logic [Bits-1:0] steps[BaseOperand+1];
    logic signed [Bits-1:0] position_q;

    always_ff @(posedge clk_i) begin
      if (valid_o || start_i) begin
        if (start_i || next_i) position_q <= position_q + steps[valid_o ? entry_t'(level) : entry_t'(BaseOperand)];
      end else begin
        position_q <= '0;
      end

      if (set_i.valid) begin
        if (32'(set_i.operand) / CursorOperands == cursor && entry_t'(set_i.operand) <= entry_t'(BaseOperand)) begin
          steps[entry_t'(set_i.operand)] <= Bits'(set_i.value);
        end
      end
    end

    if (cursor < Cursors) begin : g_plain
      assign cursors_o[cursor] = 32'(position_q);
    end else begin : g_guard
      position_t limit_q;

      assign guards_o[cursor-Cursors] = 32'(position_q);
      assign limits_o[cursor-Cursors] = 32'(limit_q);

      always_ff @(posedge clk_i) begin
        if (set_i.valid) begin
          if (set_i.operand == 8'(cursor * CursorOperands + LimitOperand)) limit_q <= position_t'(set_i.value);
        end
      end
    end
  end

  if (Guards == 0) begin : g_unguarded
    assign guards_o = '0;
    assign limits_o = '0;
  end
endmodule
