// Delays each lane one step longer than the lane before it, or one step less if `Reversed`.
// The quickest lane takes one step.
//
// Lanes go in groups. The delay that a group's lanes share is a ring in RAM, in which nothing moves: that saves
// a large chip its power, and its simulation the copying.
module tpu_skew #(
  parameter int unsigned Lanes    = 2,
  parameter int unsigned Bits     = 8,
  parameter bit          Reversed = 1'b0
) (
  input  logic                       clk_i,
  input  logic                       rst_ni,
  input  logic                       step_i,
  input  logic [Lanes-1:0][Bits-1:0] lanes_i,
  output logic [Lanes-1:0][Bits-1:0] lanes_o
);
  localparam int unsigned GroupLanes = Lanes % 16 == 0 ? 16 : Lanes;
  localparam int unsigned Groups = Lanes / GroupLanes;

  logic [$clog2(Lanes)-1:0] steps_q;

  always_ff @(posedge clk_i) steps_q <= rst_ni ? steps_q + $bits(steps_q)'(step_i) : '0;

  for (genvar group = 0; group < Groups; group++) begin : g_group
    localparam int unsigned Delay = GroupLanes * (Reversed ? Groups - 1 - group : group);

    logic [GroupLanes-1:0][Bits-1:0] delayed;

    if (Delay == 0) begin : g_direct
      assign delayed = lanes_i[group*GroupLanes+:GroupLanes];
    end else begin : g_ring
      typedef logic [$clog2(Delay)-1:0] slot_t;

      tpu_ram #(.Depth(2 ** $bits(slot_t)), .Width($bits(delayed))) ring (
        .clk_i,
        .read_i(step_i),
        .read_address_i(slot_t'(steps_q) - slot_t'(Delay - 1)),
        .read_data_o(delayed),
        .write_i(step_i),
        .write_address_i(slot_t'(steps_q)),
        .write_strobes_i(1'b1),
        .write_data_i(lanes_i[group*GroupLanes+:GroupLanes])
      );
    end

    tpu_triangle #(.Lanes(GroupLanes), .Bits(Bits), .Reversed(Reversed)) triangle (
      .clk_i, .step_i, .lanes_i(delayed), .lanes_o(lanes_o[group*GroupLanes+:GroupLanes])
    );
  end
endmodule
