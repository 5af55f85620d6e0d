#include "sw/import/tflite/pooling.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

#include "sw/import/tflite/options.h"

namespace vtpu::tflite {
namespace {

using graph::Graph;
using graph::NodeId;
using enum graph::ElementwiseOp;

graph::Window PoolWindow(const Operation& op, const schema::Pool2DOptionsT& options) {
  const Shape image = op.InputShape(0, 4);
  return {Padded({options.filter_h, options.stride_h}, options.padding, image[1]),
          Padded({options.filter_w, options.stride_w}, options.padding, image[2])};
}

NodeId Pool(Operation& op, graph::ReduceOp reduce, const graph::Window& window) {
  const Quantization in = op.InputQuantization(0);
  const Quantization out = op.OutputQuantization();
  if (std::abs(in.scale - out.scale) > 1e-6 || in.zero_point != out.zero_point) {
    throw InputError("the input's scale and zero point ({}, {}) differ from the output's ({}, {})", in.scale,
                     in.zero_point, out.scale, out.zero_point);
  }
  const NodeId pooled = Pool2d(op.graph(), reduce, op.Input(0), window);
  op.RequireOutputShape(pooled);
  return pooled;
}

// How many of the window's taps fall inside the image at each position, or one number if all are alike.
std::vector<int64_t> TapsInside(const graph::WindowAxis& axis, int64_t length) {
  if (axis.pad_before == 0 && axis.pad_after == 0) return {axis.size};
  std::vector<int64_t> taps(axis.Positions(length));
  for (int64_t position = 0; position < std::ssize(taps); ++position) {
    const int64_t first = (position * axis.stride) - axis.pad_before;
    taps[position] = std::min(first + axis.size, length) - std::max<int64_t>(first, 0);
  }
  return taps;
}

// With this scale, Rescale(4 * sum) is exactly sum / count with ties away from zero, for a sum of `count`
// int8 values. In the units of Rescale's first rounding, a quotient is either on a tie or at least one unit
// from it. Rounding the multiplier up moves it away from zero by under half a unit, so it crosses no tie.
graph::FixedPointScale QuarterOfReciprocal(int64_t count) {
  constexpr int64_t kMaxCount = 1 << 21;
  if (count > kMaxCount)
    throw InputError("an average of {} values is more than the {} supported", count, kMaxCount);
  const int bits = std::bit_width(static_cast<uint64_t>(count - 1));
  return {static_cast<int32_t>(((int64_t{1} << (30 + bits)) + count - 1) / count), -(bits + 1)};
}

}  // namespace

NodeId LowerAveragePool2d(Operation& op) {
  Graph& graph = op.graph();
  const auto options = op.Options<schema::Pool2DOptionsT>();
  const graph::Window window = PoolWindow(op, options);
  const NodeId sums = Pool(op, graph::ReduceOp::kSum, window);

  const std::vector<int64_t> rows = TapsInside(window.rows, op.InputShape(0)[1]);
  const std::vector<int64_t> columns = TapsInside(window.columns, op.InputShape(0)[2]);
  std::vector<int32_t> multipliers;
  std::vector<int32_t> exponents;
  for (const int64_t height : rows) {
    for (const int64_t width : columns) {
      const graph::FixedPointScale scale = QuarterOfReciprocal(height * width);
      multipliers.push_back(scale.multiplier);
      exponents.push_back(scale.exponent);
    }
  }
  const Shape shape = multipliers.size() == 1 ? Shape{} : Shape{std::ssize(rows), std::ssize(columns), 1};
  const NodeId averages = Apply(
      graph, kRescale,
      {Apply(graph, kShiftLeft, {sums, Int32(graph, 2)}), graph.AddConstant(Tensor::Of(shape, multipliers)),
       graph.AddConstant(Tensor::Of(shape, exponents))});
  return ClampToInt8(op, averages, options.activation);
}

NodeId LowerMaxPool2d(Operation& op) {
  const auto options = op.Options<schema::Pool2DOptionsT>();
  return ClampToInt8(op, Pool(op, graph::ReduceOp::kMax, PoolWindow(op, options)), options.activation);
}

}  // namespace vtpu::tflite
