// Runs a program's scalar words, and passes the rest to the units' queues, a word a cycle.
// A taken branch costs two more cycles.
module tpu_sequencer
  import tpu_buffer_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic             clk_i,
  input  logic             rst_ni,
  input  logic [31:0]      argument_i,
  output logic             halted_o,
  output report_t          report_o,

  input  logic             fetched_valid_i,
  output logic             fetched_ready_o,
  input  word_t            fetched_i,
  input  logic [31:0]      fetched_pc_i,
  input  logic             fetched_outside_i,
  input  logic             fetch_failed_i,
  output logic             jump_o,
  output logic [31:0]      target_o,

  output units_t           push_o,
  output queued_t          queued_o,
  input  units_t           room_i,
  input  logic             units_idle_i,
  output semaphore_use_t   semaphores_o,
  input  semaphore_state_t semaphores_i,

  output access_t          read_o,
  input  logic             read_granted_i,
  input  row_t             read_data_i,
  output access_t          write_o,
  output row_t             write_data_o,
  input  logic             write_granted_i
);
  typedef enum logic [3:0] {Nothing, Clear, Faulty, Queue, Sync, Halt, Compute, Access, Branch} kind_e;

  function automatic kind_e classify(opcode_e opcode, unit_e unit);
    case (opcode) inside
      OpcodeSet, OpcodeRun: return unit == UnitSequencer ? Faulty : Queue;
      OpcodeSync: return unit == UnitSequencer ? Sync : Queue;
      OpcodeHalt: return Halt;
      [OpcodeAdd : OpcodeMax]: return Compute;
      OpcodeRead, OpcodeWrite: return Access;
      [OpcodeBeq : OpcodeBge]: return Branch;
      default: return Faulty;
    endcase
  endfunction

  // ---- The word in hand ----

  kind_e kind_q;
  word_t word_q;
  logic [31:0] pc_q;
  control_t control;
  logic clk, outside_q, misdirected, done;

  // The word comes from block RAM too late in its cycle for this check.
  function automatic logic names_what_exists();
    logic [11:0] others = 12'(PresentUnits) & ~(12'd1 << word_q.unit);
    if (others == 12'(PresentUnits)) return 1'b0;
    return word_q.opcode == OpcodeSet ? has_operand(word_q.unit, word_q.operand)
                                      : ((control.waits | control.signals) & ~others) == '0;
  endfunction

  always_comb begin
    misdirected = 1'b0;
    if (kind_q == Queue || kind_q == Sync) misdirected = !names_what_exists();
  end

  assign control = word_q.value[$bits(control_t)-1:0];
  assign fetched_ready_o = kind_q == Nothing || done;

  always_ff @(posedge clk) begin
    if (fetched_ready_o) begin
      kind_q <= Nothing;
      if (fetched_valid_i) begin
        kind_q <= fetched_outside_i ? Faulty : classify(fetched_i.opcode, fetched_i.unit);
        word_q <= fetched_i;
        if (!jump_o && !misdirected) {pc_q, outside_q} <= {fetched_pc_i, fetched_outside_i};
      end
    end
    if (jump_o) kind_q <= Nothing;
    if (misdirected) kind_q <= Faulty;

    // LUT RAM has no reset, so the registers are cleared in turn while the first words are fetched.
    if (kind_q == Clear) begin
      word_q.rd <= word_q.rd + 1'b1;
      if (word_q.rd == '0) kind_q <= Nothing;
    end
    if (!rst_ni) begin
      kind_q <= Clear;
      word_q.rd <= 1;
      pc_q <= '0;
    end
  end

  // ---- Scalar registers, arithmetic and branches ----

  logic [31:0] registers[ScalarRegisters];
  logic [31:0] a, b, sum, computed, accessed;
  logic computed_valid, access_done, access_outside, writes_register, taken;

  assign a = registers[word_q.ra];
  assign b = registers[word_q.rb];
  assign sum = a + word_q.value;

  tpu_scalar_alu alu (
    .clk_i(clk), .valid_i(kind_q == Compute), .opcode_i(word_q.opcode), .a_i(a), .x_i(b + word_q.value),
    .done_o(computed_valid), .result_o(computed)
  );

  tpu_scalar_access access (
    .clk_i(clk), .rst_ni, .valid_i(kind_q == Access), .writes_i(word_q.opcode == OpcodeWrite),
    .address_i(sum), .value_i(b), .done_o(access_done), .value_o(accessed), .outside_o(access_outside),
    .read_o, .read_granted_i, .read_data_i, .write_o, .write_data_o, .write_granted_i
  );

  assign writes_register = kind_q == Compute ? computed_valid : access_done && word_q.opcode == OpcodeRead;

  always_ff @(posedge clk) begin
    if (kind_q == Clear || (writes_register && word_q.rd != '0)) begin
      registers[word_q.rd] <= kind_q == Compute ? computed : kind_q == Access ? accessed : word_q.rd == 1 ? argument_i : '0;
    end
  end

  always_comb begin
    case (word_q.opcode)
      OpcodeBeq: taken = a == b;
      OpcodeBne: taken = a != b;
      OpcodeBlt: taken = signed'(a) < signed'(b);
      default:   taken = signed'(a) >= signed'(b);
    endcase
  end
  assign jump_o = kind_q == Branch && taken;
  assign target_o = word_q.value;

  // ---- Queues and semaphores ----

  units_t offered_q;  // The unit that `queued_o` is for, if any.
  logic can_offer;

  assign push_o = offered_q & room_i;
  assign can_offer = push_o == offered_q;

  logic has_waited_q, waits_end, signals_fit;

  assign waits_end = kind_q == Sync && !has_waited_q && (units_t'(control.waits) & ~semaphores_i.signalled) == '0;
  assign signals_fit = has_waited_q && (units_t'(control.signals) & semaphores_i.full) == '0;
  assign semaphores_o = '{
    take: waits_end ? units_t'(control.waits) : '0,
    give: signals_fit ? units_t'(control.signals) : '0
  };

  always_ff @(posedge clk) begin
    if (can_offer) offered_q <= '0;
    if (can_offer && kind_q == Queue) begin
      offered_q <= misdirected ? '0 : units_t'(1) << word_q.unit;
      queued_o <= '{
        sets: word_q.opcode == OpcodeSet,
        runs: word_q.opcode == OpcodeRun,
        operand: word_q.operand,
        value: word_q.opcode == OpcodeSet ? sum : word_q.value,
        pc: pc_t'(pc_q)
      };
    end
    has_waited_q <= (waits_end && !misdirected) || (has_waited_q && !signals_fit);
    if (!rst_ni) begin
      offered_q <= '0;
      has_waited_q <= 1'b0;
    end
  end

  // ---- Progress ----

  activity_e stall, activity, activity_q;
  fault_e fault, fault_q;
  logic marks_q;

  always_comb begin
    case (kind_q)
      Nothing, Clear: {done, stall} = {1'b0, ActivityMemory};
      Queue:   {done, stall} = {can_offer, ActivityFifo};
      Sync:    {done, stall} = {signals_fit, ActivitySemaphore};
      Compute: {done, stall} = {computed_valid, ActivityBusy};
      Access:  {done, stall} = {access_done, ActivityBuffer};
      Branch:  {done, stall} = {1'b1, ActivityBusy};
      default: {done, stall} = {1'b0, ActivityIdle};
    endcase

    if (kind_q == Faulty) fault = outside_q ? FaultProgramRange : FaultInstruction;
    else if (access_outside) fault = FaultBufferRange;
    else fault = fetch_failed_i ? FaultBus : FaultNone;
  end

  assign activity = done ? ActivityBusy : stall;

  // The sequencer runs ahead of the units, and so spends most of its time before a full queue.
  logic rests;

  assign rests = activity_q == ActivityFifo && fault_q == FaultNone && kind_q == Queue && !can_offer;
  tpu_clock_gate gate (.clk_i, .enable_i(!rst_ni || !rests || fetch_failed_i), .clk_o(clk));

  // A word at fault stays in hand, so its address needs no further register.
  assign report_o = '{activity: activity_q, mark: marks_q, fault: fault_q, pc: pc_q};

  always_ff @(posedge clk) begin
    halted_o <= kind_q == Halt && offered_q == '0 && units_idle_i;
    {activity_q, marks_q, fault_q} <= {activity, signals_fit && control.mark, fault};
    if (!rst_ni) {halted_o, activity_q, marks_q, fault_q} <= '0;
  end
endmodule
