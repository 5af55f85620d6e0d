// Between two units' queues, with any instructions, each signal that is given is taken once or still held. None is
// taken before it is given, and none is given to a full semaphore.
module prove_semaphores
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input logic           clk_i,
  input logic           resets_i,
  input logic [2:1]     pushes_i,
  input queued_t [2:1]  words_i,
  input logic [2:1]     holds_operands_i,
  input logic [2:1]     finishes_i
);
  logic rst_n;
  semaphore_use_t [UnitCount-1:0] uses;
  semaphore_state_t [UnitCount-1:0] states;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_n));
  tpu_semaphores semaphores (.clk_i, .rst_ni(rst_n), .uses_i(uses), .states_o(states));

  assign {uses[UnitCount-1:3], uses[0]} = '0;

  for (genvar unit = 1; unit <= 2; unit++) begin : g_unit
    localparam int unsigned Other = 3 - unit;

    logic room, was_full_q;
    logic [7:0] held_q;  // From this unit to the other.
    semaphore_use_t own;
    progress_t progress;

    assign progress = '{
      holds_operands: holds_operands_i[unit],
      finished: finishes_i[unit] && queue.working,
      activity: ActivityBusy,
      fault: FaultNone,
      fault_ticket: '0
    };

    tpu_unit_queue queue (
      .clk_i, .rst_ni(rst_n), .room_o(room), .push_i(pushes_i[unit] && room), .word_i(words_i[unit]), .idle_o(),
      .issue_o(), .progress_i(progress), .semaphores_o(own), .semaphores_i(states[unit]), .report_o()
    );

    assign uses[unit] = own & {2{units_t'(1) << Other}};

    always_ff @(posedge clk_i) begin
      held_q <= rst_n ? held_q + 8'(uses[unit].give[Other]) - 8'(uses[Other].take[unit]) : '0;
      was_full_q <= rst_n && (was_full_q || held_q == SemaphoreLimit);
    end

    always_comb begin
      if (rst_n) begin
        IsConserved : assert (held_q <= SemaphoreLimit && 8'(semaphores.counts_q[unit][Other]) == held_q);
        IsToldTruly : assert ({states[Other].signalled[unit], states[unit].full[Other]} == {held_q != 0, held_q == SemaphoreLimit});
        IsNotTakenEarly : assert (!uses[Other].take[unit] || held_q != 0);
        IsNotOverfilled : assert (!uses[unit].give[Other] || held_q != SemaphoreLimit);
        FillsAndIsTaken : cover (was_full_q && held_q == SemaphoreLimit - 1);
        // For induction.
        assert (!queue.begins_q || queue.head_valid);
      end
    end
  end
endmodule
