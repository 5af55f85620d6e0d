// The two ends of a link, over a wire that is worse than any real one: the receiver may be given any flit that has been
// sent lately, in any order and any number of times, and the sender any totals that are newer than its own. Credits are
// conserved, so no parcel overwrites another, and each comes out once and unchanged.
module prove_link_credits
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
(
  input logic          clk_i,
  input logic          resets_i,
  input parcel_count_t watched_i,  // One parcel stands for all.
  input parcel_t       parcel_i,
  input logic          reserves_i,
  input logic          pushes_i,
  input logic          takes_i,
  input logic          rewind_i,
  input logic          pops_i,
  input logic          delivers_i,
  input flit_count_t   number_i,
  input ending_t       ending_i,
  input payload_t      payload_i,
  input logic          heard_i,
  input flit_count_t   expected_i,
  input parcel_count_t credits_i
);
  localparam int unsigned Window = Parcels * ParcelFlits;

  logic rst_n, room, can_send, settled, arrived, push, take, pop, took_q, popped_q, lost_q;
  flit_count_t number, expected;
  parcel_count_t credits, watched_q;
  parcel_t sent, received, contents_q;

  formal_reset reset (.clk_i, .resets_i, .rst_no(rst_n));

  assign {push, take, pop} = {pushes_i && outbox.reserved_q != outbox.filled_q, takes_i && can_send, pops_i && arrived};

  tpu_ici_outbox outbox (
    .clk_i, .rst_ni(rst_n), .room_o(room), .reserve_i(reserves_i && room), .push_i(push), .parcel_i, .settled_o(settled),
    .in_flight_o(), .can_send_o(can_send), .heard_i, .expected_i, .credits_i, .advances_o(), .rewind_i, .take_i(take),
    .repeats_o(), .number_o(number), .parcel_o(sent)
  );
  tpu_ici_inbox inbox (
    .clk_i, .rst_ni(rst_n), .valid_i(delivers_i), .number_i, .ending_i, .payload_i, .expected_o(expected), .misses_o(),
    .arrived_o(arrived), .pop_i(pop), .parcel_o(received), .credits_o(credits)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_n) {watched_q, contents_q} <= {watched_i, parcel_i};
    took_q <= rst_n && take;
    popped_q <= rst_n && pop && credits == watched_q;
    lost_q <= rst_n && (lost_q || (take && outbox.repeats_o));
  end

  // Counts wrap, so all are compared as flits past the oldest: the credits that the sender knows of.
  function automatic flit_count_t flit(flit_count_t count);
    return count - {outbox.credits_q, 3'b0};
  endfunction

  function automatic flit_count_t parcel(parcel_count_t count);
    return flit({count, 3'b0});
  endfunction

  function automatic payload_t watched_payload(int unsigned place);
    return contents_q.data[PayloadBits*place+:PayloadBits];
  endfunction

  always_comb begin
    if (rst_n) begin
      if (push && outbox.filled_q == watched_q) assume (parcel_i == contents_q);
      if (delivers_i) assume (flit_count_t'(outbox.furthest_q - number_i - 1'b1) < flit_count_t'(2 * Window));
      // SendsWhatWasPushed bears this out.
      if (delivers_i && parcel_of(number_i) == watched_q) begin
        assume ({ending_i, payload_i} == {contents_q.ending, watched_payload(32'(number_i) % ParcelFlits)});
      end
      if (heard_i) begin
        assume (flit(outbox.arrived_q) <= flit(expected_i) && flit(expected_i) <= flit(expected));
        assume (parcel(credits_i) <= parcel(credits) && parcel(credits_i) <= flit(expected_i));
      end

      NothingArrivesUnsent : assert (parcel(credits) <= flit(expected) && flit(expected) <= flit(outbox.furthest_q));
      SendsOnlyOnCredit : assert (flit(outbox.furthest_q) <= Window);
      SendsOnlyWhatItHolds : assert (flit(outbox.furthest_q) <= parcel(outbox.filled_q) && parcel(outbox.filled_q) <= parcel(outbox.reserved_q));
      KeepsAllUntilItArrives : assert (flit(outbox.arrived_q) <= flit(expected) && parcel(outbox.reserved_q) <= parcel(parcel_of(outbox.arrived_q)) + Window);
      SkipsNothing : assert (flit(outbox.arrived_q) <= flit(outbox.next_q) && flit(outbox.next_q) <= flit(outbox.furthest_q));
      SettlesOnlyWhenAllIsReceived : assert (!settled || credits == outbox.reserved_q);
      SendsWhatWasPushed : assert (!took_q || parcel_of(number) != watched_q || sent == contents_q);
      GivesWhatWasPushed : assert (!popped_q || received == contents_q);
      ArrivesAfterARetry : cover (popped_q && lost_q);
      RunsOutOfCredit : cover (flit(outbox.next_q) == Window && parcel(outbox.filled_q) > Window);

      // For induction: where the watched parcel is.
      if (parcel(watched_q) >= parcel(parcel_of(outbox.arrived_q)) && parcel(watched_q) < parcel(outbox.filled_q)) begin
        assert (outbox.parcels[slot_t'(watched_q)] == contents_q);
      end
      if (parcel(watched_q) >= parcel(credits) && parcel(watched_q) < parcel(parcel_of(expected))) begin
        assert (inbox.parcels[slot_t'(watched_q)] == contents_q);
      end
      for (int unsigned age = 1; age < ParcelFlits; age++) begin
        if (parcel_of(expected) == watched_q && 32'(expected) % ParcelFlits >= age) begin
          assert (inbox.gathered_q[PayloadBits*(ParcelFlits-1-age)+:PayloadBits] == watched_payload(32'(expected) % ParcelFlits - age));
        end
      end
    end
  end
endmodule
