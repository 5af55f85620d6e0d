// One counting semaphore for each ordered pair of units. Its state follows a use in the next cycle.
module tpu_semaphores
  import tpu_config_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic                             clk_i,
  input  logic                             rst_ni,
  input  semaphore_use_t [UnitCount-1:0]   uses_i,
  output semaphore_state_t [UnitCount-1:0] states_o
);
  typedef logic [$clog2(SemaphoreLimit+1)-1:0] count_t;

  count_t [UnitCount-1:0][UnitCount-1:0] counts_q;  // By giver, then taker.
  logic clk;

  tpu_clock_gate gate (.clk_i, .enable_i(!rst_ni || uses_i != '0), .clk_o(clk));

  always_ff @(posedge clk) begin
    if (!rst_ni) begin
      counts_q <= '0;
      states_o <= '0;
    end else if (uses_i != '0) begin
      for (int unsigned giver = 0; giver < UnitCount; giver++) begin
        for (int unsigned taker = 0; taker < UnitCount; taker++) begin
          if (uses_i[giver].give[taker] != uses_i[taker].take[giver]
              && giver != taker && PresentUnits[giver] && PresentUnits[taker]) begin
            automatic logic gives = uses_i[giver].give[taker];
            automatic count_t count = counts_q[giver][taker];
            assert (count != (gives ? count_t'(SemaphoreLimit) : '0));
            counts_q[giver][taker] <= count + (gives ? count_t'(1) : '1);
            states_o[taker].signalled[giver] <= gives || count != count_t'(1);
            states_o[giver].full[taker] <= gives && count == count_t'(SemaphoreLimit - 1);
          end
        end
      end
    end
  end
endmodule
