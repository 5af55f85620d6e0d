// The receiving end of a link. It takes only the next flit in order, and gathers flits into parcels.
module tpu_ici_inbox
  import tpu_ici_pkg::*;
  import tpu_isa_pkg::*;
(
  input  logic          clk_i,
  input  logic          rst_ni,
  input  logic          valid_i,
  input  flit_count_t   number_i,
  input  ending_t       ending_i,
  input  payload_t      payload_i,
  output flit_count_t   expected_o,
  output logic          misses_o,   // This is the first flit to come after a gap.

  output logic          arrived_o,
  input  logic          pop_i,
  output parcel_t       parcel_o,   // In the cycle after the pop.
  output parcel_count_t credits_o
);
  parcel_t parcels[Parcels];
  logic [8*ParcelBytes-PayloadBits-1:0] gathered_q;
  logic in_gap_q;
  flit_count_t lead;

  // A flit that lies behind has come twice. To ask for more because of it would never end.
  assign lead = number_i - expected_o;
  assign misses_o = valid_i && !in_gap_q && signed'(lead) > 0;
  assign arrived_o = parcel_of(expected_o) != credits_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {expected_o, credits_o, in_gap_q} <= '0;
    end else begin
      if (valid_i && lead == '0) begin
        automatic parcel_data_t data = {payload_i, gathered_q};
        HasCredit : assert (parcel_of(expected_o) - credits_o != parcel_count_t'(Parcels));
        if (32'(expected_o) % ParcelFlits == ParcelFlits - 1) parcels[slot_t'(parcel_of(expected_o))] <= {ending_i, data};
        gathered_q <= data[8*ParcelBytes-1:PayloadBits];
        expected_o <= expected_o + 1'b1;
        in_gap_q <= 1'b0;
      end
      if (misses_o) in_gap_q <= 1'b1;
      if (pop_i) begin
        NeverUnderflows : assert (arrived_o);
        parcel_o <= parcels[slot_t'(credits_o)];
        credits_o <= credits_o + 1'b1;
      end
    end
  end
endmodule
