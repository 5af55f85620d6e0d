// A link with a parcel to move waits at most three cycles for its turn, whatever the other three do.
module prove_link_turns
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input logic                       clk_i,
  input logic                       resets_i,
  input set_t                       set_i,
  input logic                       start_i,
  input logic [LinkCount-1:0][31:0] bytes_i,
  input links_t                     ready_i
);
  logic rst_n, busy, moves;
  links_t wanted;
  link_e turn;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_n));

  tpu_ici_runs runs (
    .clk_i, .rst_ni(rst_n), .set_i, .start_i(start_i && !busy), .bytes_i, .busy_o(busy), .waits_o(), .wanted_o(wanted),
    .ready_i, .buffer_ready_i(1'b1), .moves_o(moves), .link_o(turn), .span_o(), .ending_o()
  );

  for (genvar link = 0; link < LinkCount; link++) begin : g_link
    logic [2:0] waited_q;

    always_ff @(posedge clk_i) begin
      waited_q <= rst_n && wanted[link] && ready_i[link] && !(moves && turn == link) ? waited_q + 1'b1 : '0;
    end

    always_comb begin
      if (rst_n) begin
        HasItsTurnSoon : assert (4'(waited_q) + 4'(2'(link - turn)) < LinkCount);
        MovesAfterAllOthers : cover (waited_q == LinkCount - 1 && moves && wanted == '1);
      end
    end
  end
endmodule
