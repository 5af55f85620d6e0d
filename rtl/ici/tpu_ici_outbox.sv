// The sending end of a link. It keeps each parcel until the neighbour has it, sends only what the neighbour has room
// for, and after a loss goes back to the first flit that is missing.
module tpu_ici_outbox
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
(
  input  logic          clk_i,
  input  logic          rst_ni,
  output logic          room_o,
  input  logic          reserve_i,
  input  logic          push_i,
  input  parcel_t       parcel_i,
  output logic          settled_o,    // Every parcel has come back as a credit.
  output logic          in_flight_o,  // A flit has left, and is not known to have arrived.
  output logic          can_send_o,

  input  logic          heard_i,
  input  flit_count_t   expected_i,
  input  parcel_count_t credits_i,
  output logic          advances_o,   // What was heard is news.
  input  logic          rewind_i,

  input  logic          take_i,       // Only if it can send. The flit comes in the next cycle, and stays.
  output logic          repeats_o,    // The flit that would be taken has been sent before.
  output flit_count_t   number_o,
  output parcel_t       parcel_o
);
  parcel_t parcels[Parcels];
  parcel_count_t reserved_q, filled_q, credits_q;
  flit_count_t next_q, furthest_q, arrived_q;

  assign room_o = reserved_q - parcel_of(arrived_q) != parcel_count_t'(Parcels);
  assign settled_o = reserved_q == credits_q;
  assign in_flight_o = next_q != arrived_q;
  assign can_send_o = parcel_of(next_q) != filled_q && parcel_of(next_q) - credits_q != parcel_count_t'(Parcels);
  assign advances_o = heard_i && expected_i != arrived_q;
  assign repeats_o = next_q != furthest_q;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {reserved_q, filled_q, credits_q, next_q, furthest_q, arrived_q} <= '0;
    end else begin
      automatic flit_count_t arrived = heard_i ? expected_i : arrived_q;
      automatic flit_count_t next = next_q + flit_count_t'(take_i);
      NeverOverflows : assert (!reserve_i || room_o);
      if (reserve_i) reserved_q <= reserved_q + 1'b1;
      if (push_i) begin
        parcels[slot_t'(filled_q)] <= parcel_i;
        filled_q <= filled_q + 1'b1;
      end
      if (take_i) begin
        parcel_o <= parcels[slot_t'(parcel_of(next_q))];
        number_o <= next_q;
        if (!repeats_o) furthest_q <= next;
      end
      if (heard_i) credits_q <= credits_i;
      arrived_q <= arrived;
      // After a needless rewind, the neighbour can be ahead.
      next_q <= rewind_i || flit_count_t'(arrived - arrived_q) > flit_count_t'(next - arrived_q) ? arrived : next;
    end
  end
endmodule
