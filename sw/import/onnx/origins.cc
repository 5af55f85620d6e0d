// Into and out of the float form.
#include "sw/import/onnx/origins.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sw/ops/byte_function.h"
#include "sw/ops/quantize.h"
#include "sw/ops/reduce.h"
#include "sw/ops/shape.h"

namespace vtpu::onnx {
namespace {

using ops::Value;

std::optional<Quantization> FixedQuantization(Value scale, Value zero) {
  const std::optional<double> step = Number(scale);
  const std::optional<double> zero_point = Number(zero);
  if (SizeOf(zero.dtype()) != 1 || !step || !zero_point || !std::isnormal(*step) || *step < 0) return {};
  return Quantization{static_cast<float>(*step), static_cast<int32_t>(*zero_point)};
}

Value QuantizeFloats(Value real, const Target& target) {
  const Value bytes =
      ops::Quantize(real, target.quantization.scale, target.quantization.zero_point, target.dtype);
  return target.max - target.min < 255 ? ops::Clamp(bytes, target.min, target.max) : bytes;
}

Value QuantizeByIntegers(Value real, const Target& target) {
  const Value steps = ops::StepsByIntegers(real, target.quantization.scale, ops::Ties::kToEven);
  return ops::Cast(ops::Clamp(steps + target.quantization.zero_point, target.min, target.max), target.dtype);
}

// The one axis along which the parameter changes, or any if it never does. None if there are several.
std::optional<int64_t> ChannelAxis(Value parameter, int64_t rank) {
  int64_t channel_axis = -1;
  for (int64_t axis = 0; axis < rank; ++axis) {
    if (ChangesAlong(parameter, axis, rank) && std::exchange(channel_axis, axis) >= 0) return std::nullopt;
  }
  return channel_axis;
}

// What the bias and the zero point add to the sums, as whole steps and the rest in steps of 2^-shift.
struct Offsets {
  Value whole;
  Value rest;
};

std::optional<Offsets> OffsetsOf(const Encoded& sums, const Target& target, int shift) {
  graph::Graph& graph = sums.scale.graph();
  const Value bias = sums.bias.value_or(ops::Full(graph, {DType::kFloat32}, 0));
  if (!sums.zero.IsConstant() || !bias.IsConstant()) return std::nullopt;
  const Shape shape = ops::CommonShape(ops::CommonShape(bias.shape(), sums.scale.shape()), sums.zero.shape());
  const auto spread = [](Value constant, const Shape& to) {
    return ops::Reals(ops::Broadcast(constant, to));
  };
  const std::vector<double> scales = spread(sums.scale, shape);
  const std::vector<double> zeros = spread(sums.zero, shape);
  std::vector<double> offsets = spread(bias, shape);
  for (size_t i = 0; i < offsets.size(); ++i) offsets[i] = (offsets[i] / scales[i]) - zeros[i];

  // An offset must leave the sums room in 32 bits. A channel whose weights have died in training can have one
  // that all but fills them, and a scale so small that trimming it does not show.
  constexpr double kHalfRange = 1 << 30;
  std::vector<double> reaches(offsets.size(), kHalfRange);
  if (sums.reach && sums.reach->IsConstant() && ops::CommonShape(sums.reach->shape(), shape) == shape &&
      std::ranges::any_of(offsets, [](double offset) { return std::abs(offset) >= kHalfRange; })) {
    reaches = spread(*sums.reach, shape);
  }
  std::vector<int32_t> whole;
  std::vector<int32_t> rest;
  for (size_t i = 0; i < offsets.size(); ++i) {
    const double room = std::max(INT32_MAX - std::ceil(reaches[i]), 0.0);
    const double offset = std::clamp(offsets[i], -room, room);
    if (!(std::abs(offset - offsets[i]) * scales[i] <= target.quantization.scale / 8)) return std::nullopt;
    whole.push_back(static_cast<int32_t>(std::lround(offset)));
    rest.push_back(static_cast<int32_t>(std::lround(std::ldexp(offset - whole.back(), shift))));
  }
  return Offsets{ops::Constant(graph, Tensor::Of(shape, whole)),
                 ops::Constant(graph, Tensor::Of(shape, rest))};
}

std::optional<Value> Requantize(const Encoded& sums, const Target& target) {
  const std::optional<int64_t> axis = ChannelAxis(sums.scale, sums.integers.rank());
  if (!axis || !sums.scale.IsConstant() || sums.integers.num_elements() == 0) return std::nullopt;
  std::vector<double> factors = ops::Reals(sums.scale);
  for (double& factor : factors) {
    factor /= target.quantization.scale;
    if (!std::isnormal(factor) || factor < 0) return std::nullopt;
  }
  // Where a step of the sums is larger than one of the result, rounding the bias could cost too much. So the
  // sums first gain fractional bits, and are clamped where the result saturates anyway.
  const auto [least, most] = std::ranges::minmax(factors);
  const int shift = std::max(std::ilogb(most) + 1, 0);
  if (shift > 20 || (shift > 0 && std::ldexp(least, 30 - shift) < 512)) return std::nullopt;
  const std::optional<Offsets> offsets = OffsetsOf(sums, target, shift);
  if (!offsets) return std::nullopt;

  ops::Requantization how = {{}, target.quantization.zero_point, target.min, target.max, target.dtype, *axis};
  for (const double factor : factors) how.scales.push_back(graph::ToFixedPoint(std::ldexp(factor, -shift)));
  if (shift == 0) return ops::Requantize(sums.integers, offsets->whole, how);
  const int32_t limit = 1 << (30 - shift);
  const Value finer = ops::Clamp(sums.integers + offsets->whole, -limit, limit) * (1 << shift);
  return ops::Requantize(finer, offsets->rest, how);
}

template <typename T>
const T* FindIn(const std::map<graph::NodeId, T>& map, Value value) {
  const auto found = map.find(value.id());
  return found == map.end() ? nullptr : &found->second;
}

}  // namespace

bool ChangesAlong(Value parameter, int64_t axis, int64_t rank) {
  const int64_t own_axis = ops::ResolveAxis(axis, rank) - (rank - parameter.rank());
  return own_axis >= 0 && parameter.size(own_axis) != 1;
}

std::optional<double> Number(Value value) {
  if (value.num_elements() != 1 || !value.IsConstant()) return std::nullopt;
  return ops::Reals(value)[0];
}

std::optional<Quantization> Encoded::Fixed() const {
  return IsBytes() ? FixedQuantization(scale, zero) : std::nullopt;
}

Encoded Sums(Value integers, Value scale, std::optional<Value> reach) {
  return {integers, scale, ops::Full(integers.graph(), {DType::kInt32}, 0), std::nullopt, reach};
}

Value Reach(const Encoded& weights, const ops::Axes& axes) {
  return ops::Sum(ops::Abs(ops::Dequantize(weights.integers, 255, weights.zero)), axes);
}

int32_t Target::Nearest(double real) const {
  const double steps = std::nearbyint(static_cast<float>(real) / quantization.scale);
  return static_cast<int32_t>(std::clamp<double>(steps + quantization.zero_point, min, max));
}

Value Origins::Decode(const Encoded& encoded) {
  const Value integers = encoded.integers;
  Value real = ops::Dequantize(integers, encoded.scale, encoded.zero);
  if (encoded.bias) real = real + *encoded.bias;
  if (const std::optional<Quantization> fixed = encoded.Fixed(); fixed && !real.IsConstant()) {
    quantizations_.emplace(integers.id(), *fixed);
    if (!floating_point_) real = ops::AsTable(real).value_or(real);
  }
  encodings_.emplace(real.id(), encoded);
  return real;
}

const Encoded* Origins::FindBytes(Value real) const {
  const Encoded* encoded = FindIn(encodings_, real);
  return encoded != nullptr && encoded->IsBytes() ? encoded : nullptr;
}

const Encoded* Origins::FindSums(Value real) const {
  const Encoded* encoded = FindIn(encodings_, real);
  return encoded != nullptr && encoded->integers.dtype() == DType::kInt32 ? encoded : nullptr;
}

Value Origins::Quantize(Value real, Value scale, Value zero) {
  const std::optional<Quantization> fixed = FixedQuantization(scale, zero);
  if (!fixed) return ops::Quantize(real, scale, zero, zero.dtype());
  const int32_t lowest = ops::RangeOf(zero.dtype()).min;
  const Value bytes = Quantize(real, {zero.dtype(), *fixed, lowest, lowest + 255});
  quantizations_.emplace(bytes.id(), *fixed);
  return bytes;
}

Value Origins::Quantize(Value real, const Target& target) const {
  if (const std::optional<Value> table = ops::AsTable(real))
    return ops::AsTable(QuantizeFloats(*table, target)).value();
  std::optional<Value> bytes;
  if (const Shortcut* shortcut = FindIn(shortcuts_, real)) bytes = (*shortcut)(target);
  if (const Encoded* sums = FindSums(real); sums != nullptr && !bytes) bytes = Requantize(*sums, target);
  if (bytes) return *bytes;
  return floating_point_ || real.IsConstant() ? QuantizeFloats(real, target)
                                              : QuantizeByIntegers(real, target);
}

std::optional<Quantization> Origins::QuantizationOf(Value bytes) const {
  const Quantization* quantization = FindIn(quantizations_, bytes);
  return quantization != nullptr ? std::optional(*quantization) : std::nullopt;
}

}  // namespace vtpu::onnx
