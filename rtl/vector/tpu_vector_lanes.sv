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
  input  logic [31:0] low_i,
  input  logic [31:0] high_i,

  input  task_t       task_i,
  output logic        ready_o,   // For a task of this slot.
  input  logic        push_i,
  input  vector_t     row_i,
  output logic        idle_o,

  output logic        valid_o,
  output span_t       target_o,
  output vector_t     row_o
);
  localparam int unsigned Select = 0, Compute = 1, Retire = 4, Stages = 5;

  logic [Stages-1:0] valid_q;
  logic [VectorSlots-1:0] busy_slots_q;
  effect_t [Stages-1:0] effects_q;
  source_t [2:0] sources_q;
  vector_t loaded_q, result, operands[3];
  logic [31:0] constants[VectorConstants];

  assign ready_o = !busy_slots_q[task_i.effect.slot];
  assign idle_o = busy_slots_q == '0;

  always_ff @(posedge clk_i) begin
    if (set_i.valid && 32'(set_i.operand) / VectorConstants == VectorConstantsOperand / VectorConstants) begin
      constants[set_i.operand[$clog2(VectorConstants)-1:0]] <= set_i.value;
    end
  end

  // Each operand reads its own copy of the registers.
  for (genvar operand = 0; operand < 3; operand++) begin : g_operand
    vector_t held, operand_q;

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
        if (32'(sources_q[operand]) < SourceLoaded) operand_q <= held;
        else if (32'(sources_q[operand]) < SourceConstant) operand_q <= loaded_q;
        else operand_q <= {VectorLanes{constants[sources_q[operand][$clog2(VectorConstants)-1:0]]}};
      end
    end
    assign operands[operand] = operand_q;
  end

  tpu_vector_alu alu (
    .clk_i, .valid_i(valid_q[Compute]), .op_i(effects_q[Compute].op),
    .a_i(operands[0]), .b_i(operands[1]), .c_i(operands[2]), .result_o(result)
  );

  function automatic vector_t loaded(stream_t stream);
    element_e element = formats_i[stream].element;
    words_t raw = spread(row_t'(row_i), element_size(element));
    vector_t values;
    for (int unsigned lane = 0; lane < VectorLanes; lane++) begin
      int unsigned from = formats_i[stream].splat ? 0 : lane;
      if (!includes(task_i.lanes, from)) values[lane] = fill_i;
      else if (element == ElementIndex) values[lane] = task_i.position + from;
      else values[lane] = widen(raw[from], element, formats_i[stream].zero, formats_i[stream].shift);
    end
    return values;
  endfunction

  function automatic vector_t stored(stream_t stream);
    element_e element = formats_i[stream].element;
    words_t words = words_t'(result);
    for (int unsigned lane = 0; lane < VectorLanes; lane++) begin
      if (!FloatingPoint || !is_float(element)) begin
        words[lane] += 32'(formats_i[stream].zero);
        if (formats_i[stream].clamped) words[lane] = clamp(words[lane], low_i, high_i);
      end else if (element == ElementBf16) begin
        words[lane][15:0] = round_to_bf16(words[lane]);
      end
    end
    return vector_t'(gather(words, element_size(element)));
  endfunction

  always_ff @(posedge clk_i) begin
    valid_q <= {valid_q[Stages-2:0], push_i};
    valid_o <= 1'b0;
    if (valid_q[Retire]) begin
      busy_slots_q[effects_q[Retire].slot] <= 1'b0;
      if (effects_q[Retire].stores) begin
        valid_o <= 1'b1;
        target_o <= effects_q[Retire].target;
        row_o <= stored(effects_q[Retire].store);
      end
    end
    if (push_i) begin
      busy_slots_q[task_i.effect.slot] <= 1'b1;
      sources_q <= task_i.sources;
      loaded_q <= loaded(task_i.load);
    end
    if (push_i || !idle_o) effects_q <= {effects_q[Stages-2:0], task_i.effect};
    if (!rst_ni) {valid_q, valid_o, busy_slots_q} <= '0;
  end
endmodule
