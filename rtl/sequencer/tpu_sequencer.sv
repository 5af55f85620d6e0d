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
  typedef enum logic [2:0] {Nothing, Faulty, Queue, Sync, Halt, Compute, Access, Branch} kind_e;

  function automatic kind_e classify(opcode_e opcode, unit_e unit, logic [7:0] operand, control_t control);
    logic unused_mark = control.mark;
    logic [11:0] partners = control.waits | control.signals;
    logic can_signal = 32'(unit) < UnitCount && partners >> UnitCount == '0 && !partners[unit];
    case (opcode) inside
      OpcodeSet: return has_operand(unit, operand) ? Queue : Faulty;
      OpcodeRun: return can_signal && unit != UnitSequencer ? Queue : Faulty;
      OpcodeSync: return !can_signal ? Faulty : unit == UnitSequencer ? Sync : Queue;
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
  logic outside_q, done;

  assign fetched_ready_o = kind_q == Nothing || done;

  always_ff @(posedge clk_i) begin
    if (fetched_ready_o) begin
      kind_q <= Nothing;
      if (fetched_valid_i && !jump_o) begin
        kind_q <= fetched_outside_i ? Faulty : classify(fetched_i.opcode, fetched_i.unit, fetched_i.operand,
                                                        fetched_i.value[$bits(control_t)-1:0]);
        word_q <= fetched_i;
        pc_q <= fetched_pc_i;
        outside_q <= fetched_outside_i;
      end
    end
    if (!rst_ni) begin
      kind_q <= Nothing;
      pc_q <= '0;
    end
  end

  // ---- Scalar registers, arithmetic and branches ----

  // A register reads as zero until it is written, so the file needs no reset and fits in LUT RAM.
  logic [31:0] registers[ScalarRegisters];
  logic [ScalarRegisters-1:0] written_q;
  logic [31:0] a, b, sum, computed, accessed;
  logic computed_valid, access_done, access_outside, writes_register, taken;

  assign a = written_q[word_q.ra] ? registers[word_q.ra] : '0;
  assign b = written_q[word_q.rb] ? registers[word_q.rb] : '0;
  assign sum = a + word_q.value;

  tpu_scalar_alu alu (
    .clk_i, .valid_i(kind_q == Compute), .opcode_i(word_q.opcode), .a_i(a), .x_i(b + word_q.value),
    .done_o(computed_valid), .result_o(computed)
  );

  tpu_scalar_access access (
    .clk_i, .rst_ni, .valid_i(kind_q == Access), .writes_i(word_q.opcode == OpcodeWrite),
    .address_i(sum), .value_i(b), .done_o(access_done), .value_o(accessed), .outside_o(access_outside),
    .read_o, .read_granted_i, .read_data_i, .write_o, .write_data_o, .write_granted_i
  );

  assign writes_register = done && word_q.rd != '0 && (kind_q == Compute || word_q.opcode == OpcodeRead);

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      registers[1] <= argument_i;
      written_q <= ScalarRegisters'(1) << 1;
    end else if (writes_register) begin
      registers[word_q.rd] <= kind_q == Compute ? computed : accessed;
      written_q[word_q.rd] <= 1'b1;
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

  control_t control;
  logic unused_control;
  logic has_waited_q, waits_end, signals_fit;

  assign control = word_q.value[$bits(control_t)-1:0];
  assign unused_control = ^{control.waits >> UnitCount, control.signals >> UnitCount};
  assign waits_end = kind_q == Sync && !has_waited_q && (units_t'(control.waits) & ~semaphores_i.signalled) == '0;
  assign signals_fit = has_waited_q && (units_t'(control.signals) & semaphores_i.full) == '0;
  assign semaphores_o = '{
    take: waits_end ? units_t'(control.waits) : '0,
    give: signals_fit ? units_t'(control.signals) : '0
  };

  always_ff @(posedge clk_i) begin
    if (can_offer) offered_q <= '0;
    if (can_offer && kind_q == Queue) begin
      offered_q <= units_t'(1) << word_q.unit;
      queued_o <= '{
        sets: word_q.opcode == OpcodeSet,
        runs: word_q.opcode == OpcodeRun,
        operand: word_q.operand,
        value: word_q.opcode == OpcodeSet ? sum : word_q.value,
        pc: pc_t'(pc_q)
      };
    end
    has_waited_q <= waits_end || (has_waited_q && !signals_fit);
    if (!rst_ni) begin
      offered_q <= '0;
      has_waited_q <= 1'b0;
    end
  end

  // ---- Progress ----

  activity_e stall, activity;
  fault_e fault;

  always_comb begin
    case (kind_q)
      Nothing: {done, stall} = {1'b0, ActivityMemory};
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

  always_ff @(posedge clk_i) begin
    halted_o <= kind_q == Halt && offered_q == '0 && units_idle_i;
    report_o <= '{activity: activity, mark: signals_fit && control.mark, fault: fault, pc: pc_q};
    if (!rst_ni) begin
      halted_o <= 1'b0;
      report_o <= '0;
    end
  end
endmodule
