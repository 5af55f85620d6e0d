// The activation stage's arithmetic: bias, rescale, zero point, clamp and conversion, a row a cycle.
// A row comes out seven cycles after it goes in, and nothing stalls.
module tpu_requantizer
  import tpu_activate_pkg::*;
  import tpu_buffer_pkg::*;
  import tpu_config_pkg::*;
  import tpu_float_pkg::*;
  import tpu_isa_pkg::*;
  import tpu_lane_pkg::*;
  import tpu_mxu_pkg::*;
  import tpu_pkg::*;
(
  input  logic             clk_i,
  input  logic             rst_ni,
  input  activate_fields_t fields_i,
  input  logic             valid_i,
  input  parcel_t          parcel_i,
  input  values_t          parameters_i,
  input  sums_t            sums_i,        // A cycle after the rest.
  output logic             valid_o,
  output span_t            target_o,
  output values_t          row_o
);
  localparam int unsigned Select = 0, Bias = 1, Shift = 2, Multiply = 3, Round = 4, Convert = 5, Stages = 6;

  logic [Stages-1:0] valid_q;
  parcel_t [Stages-1:0] parcels_q;
  logic floats, scales, per_channel, unused_fields;

  assign floats = FloatingPoint && is_float(fields_i.element);
  assign scales = fields_i.scaling != ScalingNone;
  assign per_channel = fields_i.scaling == ScalingChannel;
  assign unused_fields = ^{fields_i.lanes, fields_i.biases, fields_i.multipliers, fields_i.exponents};

  values_t parameters_q, selected_q, biased_q, shifted_q, multiplied_q, rounded_q;
  values_t biases_q, multipliers_q;
  logic [Rescalers-1:0][7:0] exponents_q, shifted_exponents_q, multiplied_exponents_q;

  function automatic logic holds(int unsigned stage, cargo_e cargo);
    return valid_q[stage] && parcels_q[stage].cargo == cargo;
  endfunction

  function automatic values_t columns_from(logic [$clog2(Array)-1:0] column);
    sums_t shifted = sums_i >> {column, 5'b0};
    logic unused_columns = ^shifted;
    return shifted[Rescalers-1:0];
  endfunction

  function automatic logic [31:0] convert(logic [31:0] x);
    logic [31:0] bounded = x;
    if (!floats) return fields_i.clamped ? clamp(x, fields_i.low, fields_i.high) : x;
    if (fields_i.clamped) bounded = float_extreme(float_extreme(x, fields_i.low, 1'b1), fields_i.high, 1'b0);
    return fields_i.element == ElementBf16 ? 32'(round_to_bf16(bounded)) : bounded;
  endfunction

  always_ff @(posedge clk_i) begin
    valid_q <= rst_ni ? {valid_q[Stages-2:0], valid_i} : '0;
    valid_o <= rst_ni && holds(Convert, CargoSums);

    if (valid_i || valid_q != '0) begin
      if (holds(Convert, CargoSums)) begin
        automatic words_t converted = '0;
        for (int unsigned lane = 0; lane < Rescalers; lane++) converted[lane] = convert(rounded_q[lane]);
        row_o <= values_t'(gather(converted, element_size(fields_i.element)));
        target_o <= parcels_q[Convert].target;
      end

      rounded_q <= multiplied_q;
      if (holds(Round, CargoSums) && !floats) begin
        for (int unsigned lane = 0; lane < Rescalers; lane++) begin
          rounded_q[lane] <= round_shift(multiplied_q[lane], right_shift(6'(multiplied_exponents_q[lane])))
                           + 32'(fields_i.zero);
        end
      end

      multiplied_q <= shifted_q;
      multiplied_exponents_q <= shifted_exponents_q;
      if (holds(Multiply, CargoMultipliers)) multipliers_q <= shifted_q;
      if (holds(Multiply, CargoSums) && scales) begin
        for (int unsigned lane = 0; lane < Rescalers; lane++) begin
          multiplied_q[lane] <= high_product(multiply(shifted_q[lane],
                                                      per_channel ? multipliers_q[lane] : fields_i.multiplier));
        end
      end

      shifted_q <= biased_q;
      shifted_exponents_q <= '0;
      if (holds(Shift, CargoExponents)) exponents_q <= $bits(exponents_q)'(biased_q);
      if (holds(Shift, CargoSums) && scales) begin
        for (int unsigned lane = 0; lane < Rescalers; lane++) begin
          automatic logic [5:0] exponent = per_channel ? 6'(exponents_q[lane]) : fields_i.exponent;
          shifted_q[lane] <= biased_q[lane] << left_shift(exponent);
          shifted_exponents_q[lane] <= 8'(exponent);
        end
      end

      biased_q <= selected_q;
      if (holds(Bias, CargoBiases)) biases_q <= selected_q;
      if (holds(Bias, CargoSums) && fields_i.biased) begin
        for (int unsigned lane = 0; lane < Rescalers; lane++) begin
          if (floats) biased_q[lane] <= float_add(selected_q[lane], biases_q[lane]);
          else biased_q[lane] <= selected_q[lane] + biases_q[lane];
        end
      end

      if (holds(Select, CargoSums)) selected_q <= columns_from(parcels_q[Select].column);
      else selected_q <= parameters_q;

      parameters_q <= parameters_i;
      parcels_q <= {parcels_q[Stages-2:0], parcel_i};
    end
  end
endmodule
