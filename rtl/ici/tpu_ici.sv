// The chip's four links, and what they decide together: which is at fault, and whether the pod is deadlocked.
//
// A neighbour may rightly take any time to compute, so no timer can tell a deadlock. Instead each chip tells its
// distance: 0 if it works, and otherwise one more than the least among the neighbours that it waits for. Where
// none of those leads to a chip that works, the distances push each other up until they overflow.
module tpu_ici
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
(
  input  logic                               clk_i,
  input  link_orders_t                       orders_i,
  output logic                               awaited_o,
  output logic                               quiet_o,
  output link_e                              faulty_o,
  output link_counts_t                       counts_o[LinkCount],

  input  sending_t                           sending_i,
  input  parcel_t                            outgoing_i,
  input  receiving_t                         receiving_i,
  output parcel_t                            incoming_o[LinkCount],
  output link_state_t                        state_o,

  output links_t                             tx_valid_o,
  input  links_t                             tx_ready_i,
  output logic [LinkCount-1:0][FlitBits-1:0] tx_o,
  input  links_t                             rx_valid_i,
  input  logic [LinkCount-1:0][FlitBits-1:0] rx_i
);
  links_t room, arrived, settled, awaited, works, quiet;
  distance_t distances[LinkCount], distance_q;
  fault_e faults[LinkCount], send_fault_q, receive_fault_q;
  logic clk, stirs, stirred_q;

  // The cycle after a stir clears what that left.
  assign stirs = !orders_i.running || awaited_o || !quiet_o || (rx_valid_i | receiving_i.mismatched) != '0;
  always_ff @(posedge clk) stirred_q <= stirs;
  tpu_clock_gate gate (.clk_i, .enable_i(stirs || stirred_q), .clk_o(clk));

  for (genvar l = 0; l < LinkCount; l++) begin : g_link
    tpu_ici_link link (
      .clk_i(clk), .enabled_i(orders_i.settings.enabled[l]), .orders_i, .distance_i(distance_q),
      .wanted_i(sending_i.wanted[l] || receiving_i.wanted[l]),
      .room_o(room[l]), .reserve_i(sending_i.reserves[l]), .push_i(sending_i.pushes[l]), .outgoing_i,
      .arrived_o(arrived[l]), .pop_i(receiving_i.pops[l]), .incoming_o(incoming_o[l]),
      .settled_o(settled[l]), .awaited_o(awaited[l]), .works_o(works[l]), .quiet_o(quiet[l]),
      .distance_o(distances[l]), .fault_o(faults[l]), .counts_o(counts_o[l]),
      .tx_valid_o(tx_valid_o[l]), .tx_ready_i(tx_ready_i[l]), .tx_o(tx_o[l]), .rx_valid_i(rx_valid_i[l]), .rx_i(rx_i[l])
    );
  end

  assign awaited_o = awaited != '0;
  assign quiet_o = &quiet;
  assign state_o = '{
    room: room, arrived: arrived, settled: &settled, send_fault: send_fault_q, receive_fault: receive_fault_q
  };

  function automatic fault_e fault_of(link_e link);
    if (receiving_i.mismatched[link]) return FaultLinkLength;
    return awaited[link] && distance_q == '1 ? FaultLinkDeadlock : faults[link];
  endfunction

  always_ff @(posedge clk) begin
    distance_q <= '0;
    if (!orders_i.running) begin
      {send_fault_q, receive_fault_q} <= '0;
    end else if ((awaited | receiving_i.mismatched) != '0 && {send_fault_q, receive_fault_q} == '0) begin
      automatic distance_t least = '1 - 1'b1;
      for (int unsigned l = 0; l < LinkCount; l++) begin
        if (awaited[l] && distances[l] < least) least = distances[l];
        if (fault_of(link_e'(l)) != FaultNone) begin
          automatic logic receives = receiving_i.wanted[l] || receiving_i.mismatched[l];
          send_fault_q <= receives ? FaultNone : fault_of(link_e'(l));
          receive_fault_q <= receives ? fault_of(link_e'(l)) : FaultNone;
          faulty_o <= link_e'(l);
        end
      end
      if (orders_i.stalled && works == '0) distance_q <= least + 1'b1;
    end
  end
endmodule
