// A unit's queue. It hands the unit its operands and starts its instructions once their signals have come,
// then gives their signals as they finish. An instruction can start while earlier ones still drain.
module tpu_unit_queue
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic             clk_i,
  input  logic             rst_ni,
  output logic             room_o,
  input  logic             push_i,
  input  queued_t          word_i,
  output logic             idle_o,
  output issue_t           issue_o,
  input  progress_t        progress_i,
  output semaphore_use_t   semaphores_o,
  input  semaphore_state_t semaphores_i,
  output report_t          report_o
);
  typedef struct packed {
    units_t signals;
    logic   mark;
  } duty_t;

  queued_t head;
  logic clk, head_valid, pop, empty;

  tpu_deep_fifo #(.item_t(queued_t), .Depth(QueueWords)) words (
    .clk_i(clk), .rst_ni, .room_o, .push_i, .item_i(word_i),
    .valid_o(head_valid), .pop_i(pop), .item_o(head), .empty_o(empty)
  );

  // Each instruction passes these three counts in turn. They have a bit more than a ticket, to tell full from empty.
  logic [$bits(ticket_t):0] begun_q, finished_q, retired_q;
  duty_t duties[Tickets];
  pc_t pcs[Tickets];
  duty_t oldest;
  control_t control;
  logic unused_control;
  logic working, can_take, signalled, may_begin, begins_q, owes_signals, retires;

  assign control = head.value[$bits(control_t)-1:0];
  assign unused_control = ^{control.waits >> UnitCount, control.signals >> UnitCount};
  assign working = begun_q != finished_q;
  assign can_take = head_valid && !begins_q && !progress_i.holds_operands;
  assign signalled = (units_t'(control.waits) & ~semaphores_i.signalled) == '0;
  // The head comes late in the cycle, from block RAM, so only a register acts on this.
  assign may_begin = can_take && !head.sets && signalled && (head.runs || !working)
                  && (begun_q ^ retired_q) != {1'b1, ticket_t'(0)};
  assign pop = begins_q || (can_take && head.sets);

  assign oldest = duties[ticket_t'(retired_q)];
  assign owes_signals = finished_q != retired_q;
  assign retires = owes_signals && (oldest.signals & semaphores_i.full) == '0;

  assign semaphores_o = '{take: begins_q ? units_t'(control.waits) : '0, give: retires ? oldest.signals : '0};
  assign idle_o = empty && begun_q == retired_q;

  function automatic activity_e activity();
    if (working) return progress_i.activity;
    if (pop || may_begin || retires) return ActivitySetup;
    return head_valid || owes_signals ? ActivitySemaphore : ActivityIdle;
  endfunction

  activity_e activity_q;
  fault_e fault_q;
  ticket_t fault_ticket_q;
  logic marks_q;

  assign report_o = '{activity: activity_q, mark: marks_q, fault: fault_q, pc: 32'(pcs[fault_ticket_q])};

  logic moves, reports;

  assign moves = push_i || (!head_valid && !empty) || may_begin || pop || issue_o.setting.valid || retires;
  assign reports = progress_i.finished || marks_q || activity_q != activity() || fault_q != progress_i.fault;

  tpu_clock_gate gate (.clk_i, .enable_i(!rst_ni || moves || reports), .clk_o(clk));

  always_ff @(posedge clk) begin
    begins_q <= may_begin;
    issue_o.start <= may_begin && head.runs;
    issue_o.setting.valid <= can_take && head.sets;
    if (can_take) begin
      issue_o.setting.operand <= head.operand;
      issue_o.setting.value <= head.value;
    end
    if (begins_q) begin
      duties[ticket_t'(begun_q)] <= '{signals: units_t'(control.signals), mark: control.mark};
      pcs[ticket_t'(begun_q)] <= head.pc;
      issue_o.ticket <= ticket_t'(begun_q);
      begun_q <= begun_q + 1'b1;
    end
    if (progress_i.finished || (begins_q && !issue_o.start)) finished_q <= finished_q + 1'b1;
    if (retires) retired_q <= retired_q + 1'b1;

    activity_q <= activity();
    marks_q <= retires && oldest.mark;
    {fault_q, fault_ticket_q} <= {progress_i.fault, progress_i.fault_ticket};

    if (!rst_ni) begin
      {begins_q, issue_o.start, issue_o.setting.valid} <= '0;
      {activity_q, marks_q, fault_q} <= '0;
      {begun_q, finished_q, retired_q} <= '0;
    end else begin
      OnlyBegunInstructionsFinish : assert (working || !progress_i.finished);
    end
  end
endmodule
