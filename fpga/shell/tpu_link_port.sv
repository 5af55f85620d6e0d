// Makes one access at a time, and gives up on one that is never answered, so that the link outlives a dead
// memory or core. The access stays on offer, and later ones fail at once until it is answered.
module tpu_link_port
  import tpu_link_pkg::*;
#(
  parameter int unsigned PatienceCycles = 2
) (
  input  logic         clk_i,
  input  logic         rst_ni,
  input  logic         start_i,
  input  link_access_t access_i,
  output logic         finished_o,  // For one cycle, after each start.
  output logic         failed_o,    // With `finished_o`.

  output logic         valid_o,
  input  logic         ready_i,
  output link_access_t access_o,
  input  logic         done_i,
  input  logic         error_i
);
  localparam int unsigned TimerBits = $clog2(PatienceCycles);

  logic [TimerBits:0] timer_q;
  logic busy_q, awaited_q, answered, expired;

  assign answered = awaited_q && done_i;
  assign expired = awaited_q && timer_q[TimerBits];

  always_ff @(posedge clk_i) begin
    timer_q <= awaited_q ? timer_q + 1'b1 : '0;
    finished_o <= answered || expired || (start_i && busy_q);
    failed_o <= !answered || error_i;
    if (ready_i) valid_o <= 1'b0;
    if (done_i) busy_q <= 1'b0;
    if (answered || expired) awaited_q <= 1'b0;
    if (start_i && !busy_q) begin
      {valid_o, busy_q, awaited_q} <= '1;
      access_o <= access_i;
    end
    if (!rst_ni) {valid_o, busy_q, awaited_q, finished_o, failed_o, access_o} <= '0;
  end
endmodule
