#include "sw/import/tflite/options.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace vtpu::tflite {
namespace {

using graph::Graph;
using graph::NodeId;
using enum graph::ElementwiseOp;

struct Range {
  int32_t min = -128;
  int32_t max = 127;
};

// Every activation that the quantized kernels apply is a clamp.
Range ActivationRange(const Operation& op, schema::Activation activation) {
  const Quantization out = op.OutputQuantization();
  const auto quantize = [&](float real) {
    return static_cast<int32_t>(std::clamp(std::round(real / out.scale) + out.zero_point, -128.0F, 127.0F));
  };
  switch (activation) {
    case schema::Activation::NONE:
      return {};
    case schema::Activation::RELU:
      return {.min = quantize(0)};
    case schema::Activation::RELU_N1_TO_1:
      return {quantize(-1), quantize(1)};
    case schema::Activation::RELU6:
      return {quantize(0), quantize(6)};
    default:
      throw InputError("the fused activation {} ({}) is not supported", static_cast<int>(activation),
                       EnumNameActivation(activation));
  }
}

}  // namespace

NodeId Requantize(Operation& op, NodeId sums, NodeId bias, std::vector<graph::FixedPointScale> scales,
                  schema::Activation activation) {
  const Range range = ActivationRange(op, activation);
  return graph::Requantize(op.graph(), sums, bias,
                           {std::move(scales), op.OutputQuantization().zero_point, range.min, range.max});
}

NodeId ClampToInt8(Operation& op, NodeId value, schema::Activation activation) {
  Graph& graph = op.graph();
  const auto clamp = [&](graph::ElementwiseOp side, int32_t bound) {
    value = Apply(graph, side, {graph.AddConvert(value, DType::kInt32), Int32(graph, bound)});
  };
  const Range range = ActivationRange(op, activation);
  if (range.min > Range{}.min) clamp(kMax, range.min);
  if (range.max < Range{}.max) clamp(kMin, range.max);
  return graph.AddConvert(value, DType::kInt8);
}

graph::WindowAxis Padded(graph::WindowAxis axis, schema::Padding padding, int64_t length) {
  if (padding == schema::Padding::VALID) return axis;
  if (padding != schema::Padding::SAME)
    throw InputError("the padding {} is unknown", static_cast<int>(padding));
  if (axis.stride < 1) throw InputError("the stride must be positive, but is {}", axis.stride);
  const int64_t last_start = (length - 1) / axis.stride * axis.stride;
  const int64_t total = std::max<int64_t>(last_start + axis.Extent() - length, 0);
  axis.pad_before = total / 2;
  axis.pad_after = total - axis.pad_before;
  return axis;
}

}  // namespace vtpu::tflite
