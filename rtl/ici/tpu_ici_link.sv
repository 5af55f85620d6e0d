// One link, both ways: it makes a lossless stream of parcels from a wire that may corrupt or lose any flit.
// Every flit tells all that this end knows, as running totals, so the next one makes up for any that is lost.
// It outlives a program, as the neighbour may still need an answer.
module tpu_ici_link
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
(
  input  logic         clk_i,
  input  logic         enabled_i,     // Otherwise it is held in reset.
  input  link_orders_t orders_i,
  input  distance_t    distance_i,
  input  logic         wanted_i,

  output logic         room_o,
  input  logic         reserve_i,
  input  logic         push_i,
  input  parcel_t      outgoing_i,
  output logic         arrived_o,
  input  logic         pop_i,
  output parcel_t      incoming_o,

  output logic         settled_o,
  output logic         awaited_o,     // The program cannot end without the neighbour.
  output logic         works_o,       // Data is moving, or will be sent again.
  output logic         quiet_o,       // It has nothing to say.
  output distance_t    distance_o,    // The neighbour's.
  output fault_e       fault_o,
  output link_counts_t counts_o,

  output logic         tx_valid_o,
  input  logic         tx_ready_i,
  output flit_t        tx_o,
  input  logic         rx_valid_i,
  input  flit_t        rx_i
);
  // ---- From the wire ----

  logic heard_q, rejected_q, misses;
  flit_header_t header_q;
  payload_t payload_q;
  flit_count_t expected;
  parcel_count_t credits;

  always_ff @(posedge clk_i) begin
    {heard_q, rejected_q} <= '0;
    if (enabled_i && rx_valid_i) begin
      {heard_q, rejected_q} <= rx_i.crc == crc_of(rx_i.header, rx_i.payload) ? 2'b10 : 2'b01;
      {header_q, payload_q} <= {rx_i.header, rx_i.payload};
    end
  end

  tpu_ici_inbox inbox (
    .clk_i, .rst_ni(enabled_i), .valid_i(heard_q && header_q.data), .number_i(header_q.number),
    .ending_i(header_q.ending), .payload_i(payload_q), .expected_o(expected), .misses_o(misses),
    .arrived_o, .pop_i, .parcel_o(incoming_o), .credits_o(credits)
  );

  // ---- To the wire ----

  logic has_room, in_flight, can_send, advances, repeats, moves, takes, times_out_q, rewinds_q;
  logic has_data_q, owes_answer_q, missed_q, asks_q;
  flit_count_t number;
  parcel_t parcel;

  assign room_o = enabled_i && has_room;
  assign moves = !tx_valid_o || tx_ready_i;
  assign takes = moves && can_send && orders_i.running;
  assign awaited_o = wanted_i || !settled_o;
  assign works_o = in_flight || can_send;
  assign quiet_o = !(heard_q || has_data_q || owes_answer_q || asks_q || tx_valid_o);

  tpu_ici_outbox outbox (
    .clk_i, .rst_ni(enabled_i), .room_o(has_room), .reserve_i, .push_i, .parcel_i(outgoing_i),
    .settled_o, .in_flight_o(in_flight), .can_send_o(can_send),
    .heard_i(heard_q), .expected_i(header_q.expected), .credits_i(header_q.credits), .advances_o(advances),
    .rewind_i(rewinds_q || (heard_q && header_q.missed)),
    .take_i(takes), .repeats_o(repeats), .number_o(number), .parcel_o(parcel)
  );

  function automatic flit_t next_flit();
    payload_t payload = has_data_q ? parcel.data[PayloadBits*(32'(number)%ParcelFlits)+:PayloadBits] : '0;
    flit_header_t header = '{
      data: has_data_q,
      number: has_data_q ? number : '0,
      ending: has_data_q ? parcel.ending : '0,
      expected: expected,
      missed: missed_q,
      credits: credits,
      asks: asks_q,
      running: orders_i.running,
      distance: distance_i
    };
    return '{crc: crc_of(header, payload), payload: payload, header: header};
  endfunction

  always_ff @(posedge clk_i) begin
    if (!enabled_i) begin
      {tx_valid_o, has_data_q, owes_answer_q, missed_q, asks_q} <= '0;
    end else begin
      if (moves) begin
        tx_valid_o <= has_data_q || owes_answer_q || asks_q;
        if (has_data_q || owes_answer_q || asks_q) tx_o <= next_flit();
        {has_data_q, owes_answer_q, missed_q, asks_q} <= {takes, 3'b0};
      end
      if (pop_i || (heard_q && (header_q.data || header_q.asks))) owes_answer_q <= 1'b1;
      if (misses) missed_q <= 1'b1;
      if (times_out_q) asks_q <= 1'b1;
    end
  end

  // ---- Waiting for the neighbour ----

  logic [$bits(orders_i.settings.timeout)-1:0] waited_q;
  logic [$bits(orders_i.settings.patience)-1:0] time_outs_q;
  logic answered_q;  // Since `time_outs_q` was zero, by a chip that runs no program.

  always_ff @(posedge clk_i) begin
    {times_out_q, rewinds_q} <= '0;
    if (!awaited_o || !orders_i.running) begin
      {waited_q, time_outs_q, answered_q, distance_o} <= '0;
      fault_o <= FaultNone;
    end else begin
      waited_q <= waited_q + 1'b1;
      if (advances || (takes && !in_flight)) begin
        waited_q <= '0;
      end else if (waited_q == orders_i.settings.timeout) begin
        {times_out_q, rewinds_q} <= {1'b1, in_flight};
        waited_q <= '0;
        time_outs_q <= time_outs_q + 1'b1;
        if (time_outs_q == orders_i.settings.patience) fault_o <= answered_q ? FaultLinkPartner : FaultLinkDead;
      end
      if (heard_q) begin
        answered_q <= !header_q.running;
        distance_o <= header_q.distance;
        if (header_q.running) time_outs_q <= '0;
      end
      if (!orders_i.stalled) distance_o <= '0;
      if (!enabled_i) fault_o <= FaultLinkDead;
    end
  end

  // ---- Counters ----

  logic popped_q;

  always_ff @(posedge clk_i) begin
    popped_q <= pop_i;
    if (orders_i.starts) begin
      counts_o <= '0;
    end else if (enabled_i && orders_i.running) begin
      if (push_i) counts_o[LinkCounterBytesSent] <= counts_o[LinkCounterBytesSent] + bytes_of(outgoing_i.ending);
      if (popped_q) counts_o[LinkCounterBytesReceived] <= counts_o[LinkCounterBytesReceived] + bytes_of(incoming_o.ending);
      if (takes && repeats) counts_o[LinkCounterRetries] <= counts_o[LinkCounterRetries] + 1;
      if (rejected_q) counts_o[LinkCounterRejects] <= counts_o[LinkCounterRejects] + 1;
    end
  end
endmodule
