// Starts and stops programs. The core is held in reset whenever `running_o` is low, so that every program
// starts from the same state, however the last one ended.
module tpu_supervisor
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic          clk_i,
  input  logic          rst_ni,
  input  command_t      command_i,
  input  report_t       reports_i[UnitCount],
  input  logic          halted_i,
  input  logic          bus_idle_i,
  input  logic          links_awaited_i,
  input  link_e         faulty_link_i,
  output logic          stalled_o,    // No unit works.
  output logic          starts_o,
  output logic          running_o,
  output logic          busy_o,
  output events_t       outcome_o,    // Of the last program, once the bus is idle.
  output events_t       events_o,     // The same, for one cycle.
  output fault_report_t fault_o,
  output logic [31:0]   pc_o
);
  // While a unit waits, rows that it sent earlier may still be crossing the array. This outlasts them.
  localparam int unsigned DeadlockCycles = 4 * Array + 32;

  logic [$clog2(DeadlockCycles+1)-1:0] waiting_q;
  logic draining_q;
  events_t ending_q;

  function automatic logic is_waiting(activity_e activity);
    return activity == ActivityIdle || activity == ActivitySemaphore || activity == ActivityFifo
        || (HasLinks && activity == ActivityLink);
  endfunction

  assign busy_o = running_o || draining_q;
  assign starts_o = command_i.start && !command_i.abort && !busy_o;
  assign events_o = draining_q && bus_idle_i && !command_i.abort ? ending_q : '0;

  always_ff @(posedge clk_i) begin
    if (running_o) begin
      automatic logic all_wait = 1'b1;
      automatic logic faulted = 32'(waiting_q) == DeadlockCycles;
      automatic fault_report_t fault = '{cause: faulted ? FaultDeadlock : FaultNone, unit: UnitSequencer, link: LinkEast};
      automatic logic [31:0] pc = reports_i[0].pc;
      for (int unsigned unit = 0; unit < UnitCount; unit++) begin
        all_wait &= is_waiting(reports_i[unit].activity);
        if (reports_i[unit].fault != FaultNone) begin
          fault = '{cause: reports_i[unit].fault, unit: unit_e'(unit), link: LinkEast};
          if (HasLinks && fault.cause >= FaultLinkDead) fault.link = faulty_link_i;
          pc = reports_i[unit].pc;
          faulted = 1'b1;
        end
      end
      stalled_o <= all_wait;
      // While a neighbour could still end the wait, it is for the links to find a deadlock.
      waiting_q <= all_wait && !links_awaited_i ? waiting_q + 1'b1 : '0;
      fault_o <= fault;
      pc_o <= pc;
      if (halted_i || faulted) begin
        running_o <= 1'b0;
        draining_q <= 1'b1;
        ending_q <= '{done: !faulted, faulted: faulted};
      end
    end else if (draining_q && bus_idle_i) begin
      draining_q <= 1'b0;
      outcome_o <= ending_q;
    end

    if (starts_o || command_i.abort || !rst_ni) begin
      running_o <= rst_ni && starts_o;
      draining_q <= rst_ni && busy_o;
      {ending_q, outcome_o, fault_o, waiting_q, stalled_o} <= '0;
    end
    if (starts_o || !rst_ni) pc_o <= '0;
  end
endmodule
