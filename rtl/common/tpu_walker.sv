// The address generator of every unit: walks a nest of loops, one iteration a cycle, and moves a set of
// cursors and guards along with it. It keeps the operands that describe the nest.
// The first iteration is valid in the cycle after `start_i`.
module tpu_walker
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
#(
  parameter  int unsigned Loops   = 2,
  parameter  int unsigned Cursors = 1,
  parameter  int unsigned Guards  = 0,
  localparam int unsigned GuardPorts = Guards > 0 ? Guards : 1
) (
  input  logic                            clk_i,
  input  logic                            rst_ni,
  input  set_t                            set_i,
  input  logic                            start_i,
  output logic                            valid_o,
  input  logic                            next_i,     // Only while valid.
  output logic [Loops-1:0][CountBits-1:0] indices_o,
  output logic [Loops-1:0]                first_o,    // Bit d: loop d is at index 0.
  output logic [Loops-1:0]                last_o,
  output logic [Cursors-1:0][31:0]        cursors_o,
  output logic [GuardPorts-1:0][31:0]     guards_o,
  output logic [GuardPorts-1:0][31:0]     limits_o
);
  logic [Loops-1:0][CountBits-1:0] last_indices_q;
  logic [Loops-1:0] single_q;  // Bit d: loop d has only one index.

  // Adding one to the `last` bits carries through the loops that restart, and stops at the loop that advances.
  logic [Loops-1:0] restarts, advances;
  logic [$clog2(MaxLoops)-1:0] level;
  assign restarts = last_o & ~(last_o + 1'b1);
  assign advances = ~last_o & (last_o + 1'b1);
  assign level = {|(8'(advances) & 8'hf0), |(8'(advances) & 8'hcc), |(8'(advances) & 8'haa)};

  always_ff @(posedge clk_i) begin
    if (set_i.valid) begin
      for (int unsigned loop = 0; loop < Loops; loop++) begin
        if (set_i.operand == 8'(CountOperand + loop)) begin
          last_indices_q[loop] <= set_i.value[CountBits-1:0];
          single_q[loop] <= set_i.value[CountBits-1:0] == '0;
        end
      end
    end

    if (start_i) begin
      valid_o   <= 1'b1;
      indices_o <= '0;
      first_o   <= '1;
      last_o    <= single_q;
    end else if (next_i) begin
      valid_o <= !(&last_o);
      first_o <= (first_o | restarts) & ~advances;
      for (int unsigned loop = 0; loop < Loops; loop++) begin
        if (restarts[loop]) begin
          indices_o[loop] <= '0;
          last_o[loop] <= single_q[loop];
        end else if (advances[loop]) begin
          indices_o[loop] <= indices_o[loop] + 1'b1;
          last_o[loop] <= indices_o[loop] + 1'b1 == last_indices_q[loop];
        end
      end
    end
    if (!rst_ni) valid_o <= 1'b0;
  end

  for (genvar cursor = 0; cursor < Cursors + Guards; cursor++) begin : g_cursor
    logic [31:0] steps[MaxLoops];
    logic [31:0] base_q, position_q;

    always_ff @(posedge clk_i) begin
      if (start_i) position_q <= base_q;
      else if (next_i) position_q <= position_q + steps[level];

      if (set_i.valid) begin
        if (32'(set_i.operand) / MaxLoops == cursor * CursorOperands / MaxLoops) begin
          steps[set_i.operand[$clog2(MaxLoops)-1:0]] <= set_i.value;
        end
        if (set_i.operand == 8'(cursor * CursorOperands + BaseOperand)) base_q <= set_i.value;
      end
    end

    if (cursor < Cursors) begin : g_plain
      assign cursors_o[cursor] = position_q;
    end else begin : g_guard
      assign guards_o[cursor-Cursors] = position_q;
      always_ff @(posedge clk_i) begin
        if (set_i.valid && set_i.operand == 8'(cursor * CursorOperands + LimitOperand)) begin
          limits_o[cursor-Cursors] <= set_i.value;
        end
      end
    end
  end

  if (Guards == 0) begin : g_unguarded
    assign guards_o = '0;
    assign limits_o = '0;
  end
endmodule
