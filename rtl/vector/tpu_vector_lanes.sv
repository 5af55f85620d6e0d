// The vector unit's registers and pipeline. A task takes six cycles from here to its result, and the next task of
// the same slot waits for it. With six or more slots in turn, none waits.
module tpu_vector_lanes
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_float_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_lane_pkg::*;
  import tpu_pkg::*;
  import tpu_vector_pkg::*;
(
  input  logic        clk_i,
  input  logic        rst_ni,
  input  set_t        set_i,
  input  formats_t    formats_i,
  input  logic [31:0] fill_i,
  input  int          low_i,
  input  int          high_i,

  input  task_t       task_i,
  output logic        ready_o,   // For a task of this slot.
  input  logic        push_i,
  input  vector_t     row_i,
  output logic        idle_o,

  output logic        valid_o,
  output vector_t     row_o
);
  localparam int unsigned Select = 0, Compute = 1, Retire = 4, Stages = 5;

  logic [Stages-1:0] valid_q;
  logic [VectorSlots-1:0] busy_slots_q;
  effect_t [Stages-1:0] effects_q;
  vector_t result;
  logic unused_target;

  assign ready_o = !busy_slots_q[task_i.effect.slot];
  assign idle_o = busy_slots_q == '0;
  assign unused_target = ^task_i.target;

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[Stages-2:0], push_i};
    if (valid_q[Retire]) busy_slots_q[effects_q[Retire].slot] <= 1'b0;
    if (push_i) busy_slots_q[task_i.effect.slot] <= 1'b1;
    if (push_i || !idle_o) effects_q <= {effects_q[Stages-2:0], task_i.effect};
    if (!rst_ni) {valid_q, busy_slots_q} <= '0;
  end

  // ---- Loading: a row loses its zero point in one cycle, and is shifted and filled in the next ----

  source_t [2:0] sources_q;
  vector_t centred_q;
  logic [VectorLanes-1:0] active_q;
  logic [4:0] shift_q;

  always_ff @(posedge clk_i) begin
    if (push_i) begin
      automatic stream_format_t format = formats_i[task_i.load];
      automatic logic unused_format = ^format;
      automatic logic is_integer = format.element != ElementIndex && !(FloatingPoint && is_float(format.element));
      automatic logic [31:0] zero = is_integer ? 32'(format.zero) : '0;
      automatic words_t raw = spread(row_t'(row_i), element_size(format.element));
      for (int unsigned lane = 0; lane < VectorLanes; lane++) begin
        automatic int unsigned from = format.splat ? 0 : lane;
        centred_q[lane] <= (format.element == ElementIndex ? task_i.position + from : widen(raw[from], format.element)) - zero;
        active_q[lane] <= includes(task_i.lanes, extent_t'(from));
      end
      shift_q <= is_integer ? format.shift : format.element == ElementBf16 ? 5'd16 : '0;
      sources_q <= task_i.sources;
    end
  end

  function automatic vector_t loaded();
    vector_t values;
    for (int unsigned lane = 0; lane < VectorLanes; lane++) values[lane] = active_q[lane] ? centred_q[lane] << shift_q : fill_i;
    return values;
  endfunction

  // ---- Computing. Each operand reads its own copy of the registers and the constants ----

  vector_t operands[3];

  for (genvar operand = 0; operand < 3; operand++) begin : g_operand
    vector_t held, operand_q;
    logic [31:0] constant;

    tpu_ram #(.Depth(VectorConstants), .Width(32)) constants (
      .clk_i,
      .read_i(push_i),
      .read_address_i(task_i.sources[operand][$clog2(VectorConstants)-1:0]),
      .read_data_o(constant),
      .write_i(set_i.valid && 32'(set_i.operand) / VectorConstants == VectorConstantsOperand / VectorConstants),
      .write_address_i(set_i.operand[$clog2(VectorConstants)-1:0]),
      .write_strobes_i(1'b1),
      .write_data_i(set_i.value)
    );

    tpu_ram #(.Depth(VectorSlots * VectorRegisters), .Width($bits(vector_t))) registers (
      .clk_i,
      .read_i(push_i),
      .read_address_i({task_i.effect.slot, task_i.sources[operand][$clog2(VectorRegisters)-1:0]}),
      .read_data_o(held),
      .write_i(valid_q[Retire]),
      .write_address_i({effects_q[Retire].slot, effects_q[Retire].d}),
      .write_strobes_i(1'b1),
      .write_data_i(result)
    );

    always_ff @(posedge clk_i) begin
      if (valid_q[Select]) begin
        operand_q <= 32'(sources_q[operand]) < SourceLoaded ? held : {VectorLanes{constant}};
        if (32'(sources_q[operand]) inside {[SourceLoaded : SourceConstant - 1]}) operand_q <= loaded();
      end
    end
    assign operands[operand] = operand_q;
  end

  tpu_vector_alu alu (
    .clk_i, .valid_i(valid_q[Compute]), .op_i(effects_q[Compute].op),
    .a_i(operands[0]), .b_i(operands[1]), .c_i(operands[2]), .result_o(result)
  );

  // ---- Storing: the zero point and the lower bound in one cycle, the upper bound and the elements in the next ----

  logic stores_q, clamps_q;
  element_e element_q;
  vector_t raised_q;

  always_ff @(posedge clk_i) begin
    if (stores_q) begin
      automatic words_t words = words_t'(raised_q);
      for (int unsigned lane = 0; lane < VectorLanes; lane++) begin
        if (clamps_q && high_i < signed'(words[lane])) words[lane] = high_i;
        if (FloatingPoint && element_q == ElementBf16) words[lane][15:0] = round_to_bf16(words[lane]);
      end
      row_o <= vector_t'(gather(words, element_size(element_q)));
    end

    if (valid_q[Retire] && effects_q[Retire].stores) begin
      automatic stream_format_t format = formats_i[effects_q[Retire].store];
      automatic logic unused_format = ^format;
      automatic logic is_integer = !(FloatingPoint && is_float(format.element));
      for (int unsigned lane = 0; lane < VectorLanes; lane++) begin
        automatic int moved = result[lane] + (is_integer ? 32'(format.zero) : '0);
        raised_q[lane] <= is_integer && format.clamped && moved < low_i ? low_i : moved;
      end
      clamps_q <= is_integer && format.clamped;
      element_q <= format.element;
    end

    {valid_o, stores_q} <= rst_ni ? {stores_q, valid_q[Retire] && effects_q[Retire].stores} : '0;
  end
endmodule
