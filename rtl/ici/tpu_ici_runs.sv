// Walks a send's or a receive's loops, and cuts each iteration's runs, one for each link, into parcels. The links take
// turns, so one that must wait holds up no other, and each can move parcels twice as fast as its wire does.
module tpu_ici_runs
  import tpu_buffer_pkg::*;
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_pkg::*;
(
  input  logic                       clk_i,
  input  logic                       rst_ni,
  input  set_t                       set_i,
  input  logic                       start_i,
  input  logic [LinkCount-1:0][31:0] bytes_i,
  output logic                       busy_o,
  output logic                       waits_o,   // No link has moved a parcel for some time, and none is ready.

  output links_t                     wanted_o,
  input  links_t                     ready_i,
  input  logic                       buffer_ready_i,
  output logic                       moves_o,
  output link_e                      link_o,
  output span_t                      span_o,
  output ending_t                    ending_o
);
  logic walking, begins;
  logic [SendCursors-1:0][31:0] cursors;
  logic [1:0] unused_indices;
  logic [SendLoops-1:0] unused_first, unused_last;
  logic [31:0] unused_guards, unused_limits;

  tpu_walker #(.Loops(SendLoops), .Cursors(SendCursors)) walker (
    .clk_i, .rst_ni, .set_i, .start_i, .valid_o(walking), .next_i(begins),
    .indices_o(unused_indices), .first_o(unused_first), .last_o(unused_last),
    .cursors_o(cursors), .guards_o(unused_guards), .limits_o(unused_limits)
  );

  logic [LinkCount-1:0][31:0] left_q;
  logic [LinkCount-1:0][$bits(address_t)-1:0] addresses_q;
  logic [$clog2(ParcelFlits):0] lately_q;  // Counts down from the last parcel.

  assign begins = walking && wanted_o == '0;
  assign busy_o = walking || wanted_o != '0;
  assign waits_o = wanted_o != '0 && (wanted_o & ready_i) == '0 && lately_q == '0;
  assign moves_o = wanted_o[link_o] && ready_i[link_o] && buffer_ready_i;

  always_comb begin
    {ending_o, span_o} = 'x;
    if (moves_o) begin
      ending_o = left_q[link_o] > ParcelBytes ? '0 : ending_t'(left_q[link_o]);
      span_o = '{address: addresses_q[link_o], low: '0, high: extent_t'(bytes_of(ending_o))};
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {wanted_o, link_o, lately_q} <= '0;
    end else if (busy_o) begin
      link_o <= link_e'(link_o + 1'b1);
      if (lately_q != '0) lately_q <= lately_q - 1'b1;
      if (begins) begin
        left_q <= bytes_i;
        for (int unsigned l = 0; l < LinkCount; l++) begin
          wanted_o[l] <= bytes_i[l] != '0;
          addresses_q[l] <= address_of(cursors[l]);
        end
      end else if (moves_o) begin
        wanted_o[link_o] <= ending_o == '0;
        left_q[link_o] <= left_q[link_o] - ParcelBytes;
        addresses_q[link_o] <= addresses_q[link_o] + address_t'(ParcelBytes);
        lately_q <= '1;
      end
    end
  end
endmodule
