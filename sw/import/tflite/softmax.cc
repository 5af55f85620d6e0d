// Qm.n is a signed fixed-point number with m bits before the point and n after it.
#include "sw/import/tflite/softmax.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <vector>

#include "sw/graph/builders.h"

namespace vtpu::tflite {
namespace {

using graph::Graph;
using graph::NodeId;
using enum graph::ElementwiseOp;

constexpr int32_t kInt32Max = std::numeric_limits<int32_t>::max();

// exp(-step * i) in Q0.31, for each distance i that an int8 can lie below its row's maximum.
Tensor ExpTable(double step) {
  using Argument = gemmlowp::FixedPoint<int32_t, 5>;
  const double factor = std::ldexp(step, Argument::kFractionalBits);
  if (std::isnan(factor) || factor <= 1)
    throw InputError("beta times the input's scale, {}, is too small", step);
  const auto [multiplier, exponent] = graph::ToFixedPoint(std::min<double>(factor, kInt32Max));
  // Further out, the argument could overflow, and the exponential counts as zero.
  const int64_t radius = (int64_t{31} << Argument::kFractionalBits) >> exponent;
  std::vector<int32_t> table(graph::Lookup::kMaxEntries);
  for (int32_t i = 0; i < std::ssize(table) && i <= radius; ++i) {
    table[i] =
        gemmlowp::exp_on_negative_values(Argument::FromRaw(graph::Rescale(-i, multiplier, exponent))).raw();
  }
  return Tensor::Of({std::ssize(table)}, table);
}

// 1 / (2 * d) for d in [0.5, 1), both in Q0.31. Three Newton-Raphson steps refine x = 1 / d in Q2.29.
NodeId HalfReciprocal(Graph& graph, NodeId d) {
  const auto q2 = [&](double real) { return Int32(graph, std::lround(std::ldexp(real, 29))); };
  const auto times = [&](NodeId a, NodeId b) { return Apply(graph, kRescale, {a, b, Int32(graph, 0)}); };
  NodeId x = Apply(graph, kAdd, {times(d, q2(-32.0 / 17)), q2(48.0 / 17)});
  for (int step = 0; step < 3; ++step) {
    const NodeId error = Apply(graph, kSub, {q2(1), times(d, x)});
    x = Apply(graph, kAdd, {x, Apply(graph, kShiftLeft, {times(x, error), Int32(graph, 2)})});
  }
  // x + x, saturating, since Q0.31 stops just short of one.
  const NodeId room = Apply(graph, kSub, {Int32(graph, kInt32Max), x});
  return Apply(graph, kAdd, {x, Apply(graph, kMin, {x, room})});
}

// The sum of each row of terms in Q12.19, each at most one. A sum too large for 32 bits comes out as 2^29 or
// more, which is enough to make every share zero.
NodeId RowSum(Graph& graph, NodeId terms) {
  constexpr int64_t kShortestToOverflow = 1 << 13;
  constexpr int64_t kMaxLength = 1 << 21;
  const NodeId sum = ReduceLastAxis(graph, graph::ReduceOp::kSum, terms);
  const int64_t length = graph.type(terms).shape.back();
  if (length < kShortestToOverflow) return sum;
  if (length > kMaxLength)
    throw InputError("a row of {} values is more than the {} supported", length, kMaxLength);
  const NodeId coarse_sum = ReduceLastAxis(graph, graph::ReduceOp::kSum,
                                           Apply(graph, kShiftRightLogical, {terms, Int32(graph, 10)}));
  const NodeId fits = Apply(graph, kLess, {coarse_sum, Int32(graph, 1 << 19)});
  return Apply(graph, kSelect, {fits, sum, Int32(graph, 1 << 29)});
}

}  // namespace

NodeId LowerSoftmax(Operation& op) {
  constexpr int kSumIntegerBits = 12;  // The sum of a row is in Q12.19.
  constexpr int kOutputBits = 8;
  const Quantization out = op.OutputQuantization();
  if (std::abs((out.scale * 256) - 1) > 0.001 || out.zero_point != -128) {
    throw InputError("the output's scale and zero point must be 1/256 and -128, but are {} and {}", out.scale,
                     out.zero_point);
  }
  const double step = double{op.Options<schema::SoftmaxOptionsT>().beta} * op.InputQuantization(0).scale;

  Graph& graph = op.graph();
  const NodeId logits = graph.AddConvert(op.Input(0), DType::kInt32);
  const NodeId distances = Apply(graph, kSub, {ReduceLastAxis(graph, graph::ReduceOp::kMax, logits), logits});
  const NodeId exps = graph.AddLookup(distances, ExpTable(step));
  const NodeId terms = Apply(graph, kRoundingShiftRight, {exps, Int32(graph, kSumIntegerBits)});
  const NodeId sum = RowSum(graph, terms);

  // Divides by the sum as a mantissa and a power of two.
  const NodeId zeros = Apply(graph, kCountLeadingZeros, {sum});
  const NodeId mantissa =
      Apply(graph, kShiftRightLogical, {Apply(graph, kShiftLeft, {sum, zeros}), Int32(graph, 1)});
  NodeId multiplier = HalfReciprocal(graph, mantissa);
  NodeId exponent = Apply(graph, kSub, {zeros, Int32(graph, kSumIntegerBits + 31 - kOutputBits)});
  if (op.InputShape(0).back() >= 2 << kOutputBits) {
    // A row this long can be so flat that its exponent is below Rescale's range, and every share is zero.
    multiplier = Apply(graph, kMul, {multiplier, Apply(graph, kLessEqual, {Int32(graph, -31), exponent})});
    exponent = Apply(graph, kMax, {exponent, Int32(graph, -31)});
  }
  NodeId shares = Apply(graph, kRescale, {exps, multiplier, exponent});
  shares = Apply(graph, kAdd, {shares, Int32(graph, out.zero_point)});
  return graph.AddConvert(Apply(graph, kMin, {shares, Int32(graph, 127)}), DType::kInt8);
}

}  // namespace vtpu::tflite
