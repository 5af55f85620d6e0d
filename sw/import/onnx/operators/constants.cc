// Operators whose results are known as the model is compiled.
#include <algorithm>
#include <cmath>

#include "sw/import/onnx/operators.h"
#include "sw/ops/index.h"

namespace vtpu::onnx {
namespace {

Value Load(Operation& op, const Weight& weight) {
  weight.type.Require("the value");
  return ops::Constant(op.graph(), weight.Load(op.scope().context().path));
}

Results Constant(Operation& op) {
  graph::Graph& graph = op.graph();
  if (const auto tensor = op.Find<Weight>("value")) return Load(op, *tensor);
  if (const auto number = op.Find<float>("value_float")) return ops::Constant(graph, Tensor::Scalar(*number));
  if (const auto number = op.Find<int64_t>("value_int")) return ops::Constant(graph, Tensor::Scalar(*number));
  if (const auto list = op.Find<std::vector<float>>("value_floats")) return ops::Constant(graph, *list);
  if (const auto list = op.Find<Ints>("value_ints")) return ops::Constant(graph, *list);
  throw InputError("only dense constants of numbers are supported");
}

Value ConstantOfShape(Operation& op) {
  const std::optional<Weight> value = op.Find<Weight>("value");
  const Value element = value ? Load(op, *value) : ops::Full(op.graph(), {DType::kFloat32}, 0);
  return ops::Broadcast(ops::Reshape(element, {}), op.KnownInts(0, "the shape"));
}

Value ShapeOf(Operation& op) {
  const Value sizes = ops::Constant(op.graph(), op.Input(0).shape());
  return ops::Slice(sizes, 0, op.Int("start", 0), op.Int("end", INT64_MAX));
}

Value Size(Operation& op) { return ops::Constant(op.graph(), Tensor::Scalar(op.Input(0).num_elements())); }

int64_t RangeLength(Value start, Value limit, Value delta) {
  const auto number = [](Value scalar) -> long double {
    return IsFloat(scalar.dtype()) ? ops::Reals(scalar)[0]
                                   : static_cast<long double>(ops::Integers(scalar)[0]);
  };
  // ONNX Runtime divides floats in double precision, which decides a limit that a step all but meets.
  const auto steps = static_cast<double>((number(limit) - number(start)) / number(delta));
  if (!std::isfinite(steps) || steps > INT32_MAX) throw InputError("the range has no end, or is too long");
  return static_cast<int64_t>(std::max(std::ceil(steps), 0.0));
}

Value Range(Operation& op) {
  op.Ignore("stash_type");  // Narrow floats are always counted in float32.
  const Value start = op.Known(op.Scalar(0), "the start");
  const Value limit = op.Known(op.Scalar(1), "the limit");
  const Value delta = op.Known(op.Scalar(2), "the step");
  const DType wide = IsFloat(start.dtype()) ? DType::kFloat32 : start.dtype();
  const Value counter = ops::Iota(op.graph(), {wide, {RangeLength(start, limit, delta)}}, 0);
  const Value first = ops::Cast(start, wide);
  return ops::Cast(ops::Fma(counter, ops::Cast(delta, wide), first), start.dtype());
}

Value EyeLike(Operation& op) {
  const Value x = op.Input(0);
  RequireRank(x, 2, 2, "input 0");
  const std::optional<int64_t> code = op.Find<int64_t>("dtype");
  const int64_t diagonal = RequireWithin(op.Int("k", 0), INT32_MIN, "k");
  const Value ones = ops::Band(ops::Full(op.graph(), {DType::kInt32, x.shape()}, 1), diagonal, diagonal);
  return ops::Cast(ones, code ? ElementType{*code}.Require("the result") : x.dtype());
}

Value NonZero(Operation& op) {
  const Value x = op.Input(0);
  if (!x.IsConstant()) throw InputError("the size of its result depends on the data");
  RequireRank(x, 1, INT64_MAX, "input 0");
  const Ints set = ops::Integers(op.Known(ops::Cast(x, DType::kBool), "input 0"));
  const Ints strides = Strides(x.shape());
  Ints coordinates;
  for (int64_t axis = 0; axis < x.rank(); ++axis) {
    for (int64_t i = 0; i < std::ssize(set); ++i) {
      if (set[i] != 0) coordinates.push_back(i / strides[axis] % x.size(axis));
    }
  }
  return ops::Constant(op.graph(), Tensor::Of({x.rank(), std::ssize(coordinates) / x.rank()}, coordinates));
}

}  // namespace

Rules ConstantRules() {
  return {
      {"Constant", 1, Constant}, {"ConstantOfShape", 9, ConstantOfShape},
      {"Shape", 1, ShapeOf},     {"Size", 1, Size},
      {"Range", 11, Range},      {"EyeLike", 9, EyeLike},
      {"NonZero", 9, NonZero},
  };
}

}  // namespace vtpu::onnx
