#include "sw/ops/math/shortcuts.h"

#include <algorithm>

#include "sw/ops/lanes.h"
#include "sw/ops/math/coefficients.h"
#include "sw/ops/math/steps.h"

namespace vtpu::ops {
namespace {

// A scaled score can meet a mask and a bias before its softmax.
constexpr int kTermDepth = 2;

// Here the polynomial for log2(erfc(x)) has fallen to the exponent field of zero.
constexpr double kErfcVanishes = 7.05;

constexpr double Log2Erfc(double x) {
  double sum = 0;
  for (size_t i = coefficients::kErfc.size(); i-- > 0;) sum = (sum + coefficients::kErfc[i]) * x;
  return sum;
}
static_assert(Log2Erfc(kErfcVanishes) > -kBias - 0.4 && Log2Erfc(kErfcVanishes) < -kBias + 0.4);

Value WithRoughQuotients(Value x, int depth) {
  using enum graph::ElementwiseOp;
  if (const std::optional<Value> rough = OriginOf(graph::Relation::kRefinedQuotient, x)) return *rough;
  const graph::Node node = x.graph().node(x.id());
  const auto* step = node.As<graph::Elementwise>();
  if (depth == 0 || step == nullptr || (step->op != kAdd && step->op != kSub && step->op != kSelect))
    return x;
  std::vector<graph::NodeId> terms = node.operands;
  for (graph::NodeId& term : terms) term = WithRoughQuotients({x.graph(), term}, depth - 1).id();
  return terms == node.operands ? x : Value(x.graph(), x.graph().AddElementwise(step->op, terms));
}

}  // namespace

Value Noted(graph::Relation relation, Value origin, Value result) {
  result.graph().NoteOrigin(result.id(), relation, origin.id());
  return result;
}

std::optional<Value> OriginOf(graph::Relation relation, Value result) {
  const std::optional<graph::NodeId> origin = result.graph().OriginOf(result.id(), relation);
  return origin ? std::optional(Value(result.graph(), *origin)) : std::nullopt;
}

Value WithRoughQuotients(Value x) { return WithRoughQuotients(x, kTermDepth); }

std::optional<Value> VarianceUnder(Value dividend, Value divisor) {
  const std::optional<Value> sum = OriginOf(graph::Relation::kSquareRoot, divisor);
  if (!sum || sum->IsConstant() || sum->num_elements() >= dividend.num_elements()) return std::nullopt;
  const graph::Node node = sum->graph().node(sum->id());
  const auto* step = node.As<graph::Elementwise>();
  const auto is_epsilon = [&](graph::NodeId term) { return SingleNumber({sum->graph(), term}) > 0; };
  const bool adds = step != nullptr && step->op == graph::ElementwiseOp::kAdd;
  return adds && std::ranges::any_of(node.operands, is_epsilon) ? sum : std::nullopt;
}

Value OnePlusErf(Value x) {
  const Value rough = WithRoughQuotients(x);
  const Value a = Minimum(Abs(rough), kErfcVanishes);
  const Value slope = Polynomial(a, coefficients::kErfc);
  const Value biased = Fma(a, slope, kRounder + kBias);
  const Value fraction = Fma(a, slope, (kRounder + kBias) - biased);
  const Value erfc = Fma(Polynomial(fraction, coefficients::kExp2), fraction, 1) * Power(biased);
  return Where(rough < 0, erfc, 2 - erfc);
}

}  // namespace vtpu::ops
