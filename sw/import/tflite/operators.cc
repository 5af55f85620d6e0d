#include "sw/import/tflite/operators.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "sw/graph/builders.h"
#include "sw/import/tflite/options.h"
#include "sw/import/tflite/pooling.h"
#include "sw/import/tflite/softmax.h"

namespace vtpu::tflite {
namespace {

using graph::Graph;
using graph::NodeId;
using enum graph::ElementwiseOp;

template <typename Options>
graph::Window ConvolutionWindow(const Operation& op, const Options& options) {
  const Shape image = op.InputShape(0, 4);
  const Shape filter = op.InputShape(1, 4);
  return {Padded({filter[1], options.stride_h, options.dilation_h}, options.padding, image[1]),
          Padded({filter[2], options.stride_w, options.dilation_w}, options.padding, image[2])};
}

// Operators with weights: the inputs are activations, weights and an optional bias.

graph::Factor Activations(Operation& op, Shape shape) {
  return {op.Input(0, std::move(shape)), op.InputQuantization(0).zero_point};
}

// One for each scale of the weights, which the kernels take to be symmetric.
std::vector<graph::FixedPointScale> ChannelScales(const Operation& op, int32_t axis) {
  const double input_scale = op.InputQuantization(0).scale;
  const double output_scale = op.OutputQuantization().scale;
  std::vector<graph::FixedPointScale> scales;
  for (const Quantization& weights : op.ChannelQuantization(1, axis)) {
    if (weights.zero_point != 0)
      throw InputError("the weights' zero point must be 0, but is {}", weights.zero_point);
    scales.push_back(graph::ToFixedPoint(input_scale * weights.scale / output_scale));
  }
  return scales;
}

NodeId Bias(Operation& op, int64_t channels) {
  if (!op.HasInput(2)) return graph::Int32(op.graph(), 0);
  if (NumElements(op.InputShape(2)) != channels) {
    throw InputError("the bias {} does not fit {} channels", ToString(op.InputShape(2)), channels);
  }
  return op.Input(2, {channels});
}

void RequireInt32Accumulator(schema::TensorType type) {
  if (type != schema::TensorType::FLOAT32 && type != schema::TensorType::INT32) {
    throw InputError("an accumulator of {} is not supported", TypeName(type));
  }
}

NodeId LowerConv2d(Operation& op) {
  const auto options = op.Options<schema::Conv2DOptionsT>();
  RequireInt32Accumulator(options.accumulator_type);
  const graph::Window window = ConvolutionWindow(op, options);
  const graph::Factor image = Activations(op, op.InputShape(0));
  const NodeId sums = Conv2d(op.graph(), image, {op.Input(1)}, window);
  return Requantize(op, sums, Bias(op, op.InputShape(1)[0]), ChannelScales(op, 0), options.activation);
}

NodeId LowerDepthwiseConv2d(Operation& op) {
  const auto options = op.Options<schema::DepthwiseConv2DOptionsT>();
  const graph::Window window = ConvolutionWindow(op, options);
  const Shape filter = op.InputShape(1);
  if (filter[0] != 1) throw InputError("the filter {} must begin with an axis of 1", ToString(filter));
  const graph::Factor image = Activations(op, op.InputShape(0));
  const NodeId sums =
      DepthwiseConv2d(op.graph(), image, {op.Input(1, {filter[1], filter[2], filter[3]})}, window);
  return Requantize(op, sums, Bias(op, filter[3]), ChannelScales(op, 3), options.activation);
}

NodeId LowerFullyConnected(Operation& op) {
  const auto options = op.Options<schema::FullyConnectedOptionsT>();
  RequireInt32Accumulator(options.accumulator_type);
  if (options.weights_format != 0) throw InputError("shuffled weights are not supported");
  const Shape weights = op.InputShape(1, 2);
  const int64_t units = weights[0];
  const int64_t depth = weights[1];
  Shape shape = op.InputShape(0);
  if (NumElements(shape) % depth != 0 ||
      (options.keep_num_dims && (shape.empty() || shape.back() != depth))) {
    throw InputError("the weights {} do not fit the input {}", ToString(weights), ToString(shape));
  }

  // The kernel for weights with one scale honours their zero point, and multiplies the scales in float32.
  const std::vector<Quantization> channels = op.ChannelQuantization(1, 0);
  const double product_scale = op.InputQuantization(0).scale * channels[0].scale;
  const auto scales = channels.size() == 1
                          ? std::vector{graph::ToFixedPoint(product_scale / op.OutputQuantization().scale)}
                          : ChannelScales(op, 0);
  const graph::Factor rows = Activations(op, {NumElements(shape) / depth, depth});
  const NodeId sums =
      MatMul(op.graph(), rows, {op.Input(1), channels[0].zero_point}, graph::MatrixLayout::kTransposed);
  const NodeId result = Requantize(op, sums, Bias(op, units), scales, options.activation);
  if (!options.keep_num_dims) return result;
  shape.back() = units;
  return op.graph().AddReshape(result, shape);
}

// Addition

NodeId LowerAdd(Operation& op) {
  // Both sides move to one scale, with this many bits below the point to keep the rounding small.
  constexpr int kHeadroom = 20;
  Graph& graph = op.graph();
  const double common_scale = 2.0 * std::max(op.InputQuantization(0).scale, op.InputQuantization(1).scale);
  const auto to_common_scale = [&](size_t i) {
    const Quantization in = op.InputQuantization(i);
    const auto [multiplier, exponent] = graph::ToFixedPoint(in.scale / common_scale);
    NodeId value = graph.AddConvert(op.Input(i), DType::kInt32);
    value = Apply(graph, kSub, {value, Int32(graph, in.zero_point)});
    value = Apply(graph, kShiftLeft, {value, Int32(graph, kHeadroom)});
    return Apply(graph, kRescale, {value, Int32(graph, multiplier), Int32(graph, exponent)});
  };
  const NodeId a = to_common_scale(0);
  const NodeId b = to_common_scale(1);
  const double to_output = std::ldexp(common_scale / op.OutputQuantization().scale, -kHeadroom);
  return Requantize(op, a, b, {graph::ToFixedPoint(to_output)}, op.Options<schema::AddOptionsT>().activation);
}

// Shapes

NodeId LowerReshape(Operation& op) {
  Shape shape;
  if (op.HasInput(1) && op.InputShape(1).size() == 1) {
    const Tensor sizes = op.ConstantInput(1);
    shape.assign(sizes.values<int32_t>().begin(), sizes.values<int32_t>().end());
  } else if (const auto sizes = op.Options<schema::ReshapeOptionsT>().new_shape; sizes != std::vector{0}) {
    shape.assign(sizes.begin(), sizes.end());  // Old files write a scalar's shape as [0].
  }
  if (const auto free_axis = std::ranges::find(shape, -1); free_axis != shape.end()) {
    *free_axis = 1;
    *free_axis = NumElements(op.InputShape(0)) / std::max<int64_t>(NumElements(shape), 1);
  }
  return op.Input(0, shape);
}

}  // namespace

const OperatorRule* FindRule(schema::BuiltinOperator code) {
  using enum schema::TensorType;
  using Code = schema::BuiltinOperator;
  static const std::vector<OperatorRule> kRules = {
      {Code::ADD, {INT8, INT8}, LowerAdd},
      {Code::AVERAGE_POOL_2D, {INT8}, LowerAveragePool2d},
      {Code::CONV_2D, {INT8, INT8, INT32}, LowerConv2d},
      {Code::DEPTHWISE_CONV_2D, {INT8, INT8, INT32}, LowerDepthwiseConv2d},
      {Code::FULLY_CONNECTED, {INT8, INT8, INT32}, LowerFullyConnected},
      {Code::MAX_POOL_2D, {INT8}, LowerMaxPool2d},
      {Code::RESHAPE, {INT8, INT32}, LowerReshape},
      {Code::SOFTMAX, {INT8}, LowerSoftmax},
  };
  const auto rule = std::ranges::find(kRules, code, &OperatorRule::code);
  return rule == kRules.end() ? nullptr : &*rule;
}

}  // namespace vtpu::tflite
