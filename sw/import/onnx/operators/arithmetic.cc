// Elementwise arithmetic, comparisons, logic and conversions.
#include <cmath>

#include "sw/import/onnx/operators.h"
#include "sw/ops/math.h"

namespace vtpu::onnx {
namespace {

Lowering Unary(Value (*function)(Value)) {
  return [=](Operation& op) { return function(op.Input(0)); };
}

Lowering OfReal(Value (*function)(Value)) {
  return [=](Operation& op) { return function(op.Real(0)); };
}

Lowering Binary(Value (*function)(ops::Operand, ops::Operand)) {
  return [=](Operation& op) {
    const Value a = op.Input(0);
    return function(a, op.Input(1));
  };
}

Lowering WithOrigins(Value (Origins::*function)(Value, Value)) {
  return [=](Operation& op) {
    const Value a = op.Input(0);
    return (op.origins().*function)(a, op.Input(1));
  };
}

Value Fold(Operation& op, const std::function<Value(Value, Value)>& combine) {
  const std::vector<Value> inputs = op.Inputs();
  Value result = inputs[0];
  for (size_t i = 1; i < inputs.size(); ++i) result = combine(result, inputs[i]);
  return result;
}

Value Sum(Operation& op) {
  return Fold(op, [&](Value a, Value b) { return op.origins().Add(a, b); });
}

Value Exp(Operation& op) {
  const Value power = ops::Exp(op.Input(0));
  op.scope().context().logarithms.emplace(power.id(), op.Input(0));
  return power;
}

// Log(ReduceSum(Exp(x))), as a spelled-out LogSoftmax has it, keeps the precision of the whole operator.
Value Log(Operation& op) {
  const auto& logarithms = op.scope().context().logarithms;
  const Value x = op.Input(0);
  return logarithms.contains(x.id()) ? logarithms.at(x.id()) : ops::Log(x);
}

Value Clip(Operation& op) {
  const Value x = op.Input(0);
  const auto bound = [&](std::string_view name, size_t i) -> std::optional<Value> {
    if (op.opset() >= 11) return op.HasInput(i) ? std::optional(op.Scalar(i)) : std::nullopt;
    const std::optional<float> number = op.Find<float>(name);
    return number ? std::optional(ops::Full(op.graph(), {x.dtype()}, *number)) : std::nullopt;
  };
  const std::optional<Value> low = bound("min", 1);
  return op.origins().Clamp(x, low, bound("max", 2));
}

Value IsInf(Operation& op) {
  const Value x = ops::Cast(op.Input(0), DType::kFloat32);
  // Nothing equals a NaN.
  const float lowest = op.Flag("detect_negative", true) ? -INFINITY : NAN;
  const float highest = op.Flag("detect_positive", true) ? INFINITY : NAN;
  const Value negative = ops::Equal(x, lowest);
  return negative | ops::Equal(x, highest);
}

Value BitShift(Operation& op) {
  op.Get<std::string>("direction");
  const bool left = op.Choice<bool>("direction", {{"LEFT", true}, {"RIGHT", false}});
  const Value x = op.Input(0);
  return left ? x << op.Input(1) : x >> op.Input(1);
}

Value Cast(Operation& op, DType dtype) {
  // Both concern only floats of eight bits or fewer.
  op.Ignore("saturate");
  op.Ignore("round_mode");
  return ops::Cast(op.Input(0), dtype);
}

DType TypeToCastTo(Operation& op) { return ElementType{op.Int("to")}.Require("the result"); }

Value Where(Operation& op) {
  const Value condition = op.Input(0);
  const Value if_true = op.Input(1);
  return ops::Where(condition, if_true, op.Input(2));
}

}  // namespace

Rules ArithmeticRules() {
  return {
      {"Add", 7, WithOrigins(&Origins::Add)},
      {"Sub", 7, WithOrigins(&Origins::Subtract)},
      {"Mul", 7, WithOrigins(&Origins::Multiply)},
      {"Div", 7, Binary(ops::operator/)},
      {"Pow", 7, Binary(ops::Pow)},
      {"Mod", 10, [](Operation& op) { return Binary(op.Flag("fmod") ? ops::Remainder : ops::Modulo)(op); }},
      {"Min", 6, [](Operation& op) { return Fold(op, ops::Minimum); }},
      {"Max", 6, [](Operation& op) { return Fold(op, ops::Maximum); }},
      {"Sum", 6, Sum},
      {"Mean", 6, [](Operation& op) { return Sum(op) / op.num_inputs(); }},
      {"Clip", 6, Clip},
      {"Neg", 6, Unary(ops::operator-)},
      {"Abs", 6, Unary(ops::Abs)},
      {"Sign", 9, Unary(ops::Sign)},
      {"Floor", 6, OfReal(ops::Floor)},
      {"Ceil", 6, OfReal(ops::Ceil)},
      {"Round", 11, [](Operation& op) { return ops::Round(op.Real(0)); }},
      {"Reciprocal", 6, OfReal(ops::Reciprocal)},
      {"Sqrt", 6, OfReal(ops::Sqrt)},
      {"Exp", 6, Exp},
      {"Expm1", 29, OfReal(ops::Expm1)},
      {"Log", 6, Log},
      {"Log1p", 29, OfReal(ops::Log1p)},
      {"Erf", 9, OfReal(ops::Erf)},
      {"Sigmoid", 6, OfReal(ops::Sigmoid)},
      {"Sin", 7, OfReal(ops::Sin)},
      {"Cos", 7, OfReal(ops::Cos)},
      {"Tan", 7, OfReal(ops::Tan)},
      {"Asin", 7, OfReal(ops::Asin)},
      {"Acos", 7, OfReal(ops::Acos)},
      {"Atan", 7, OfReal(ops::Atan)},
      {"Sinh", 9, OfReal(ops::Sinh)},
      {"Cosh", 9, OfReal(ops::Cosh)},
      {"Tanh", 6, OfReal(ops::Tanh)},
      {"Asinh", 9, OfReal(ops::Asinh)},
      {"Acosh", 9, OfReal(ops::Acosh)},
      {"Atanh", 9, OfReal(ops::Atanh)},
      {"Equal", 7, Binary(ops::Equal)},
      {"Less", 7, Binary(ops::operator<)},
      {"LessOrEqual", 12, Binary(ops::operator<=)},
      {"Greater", 7, Binary(ops::operator>)},
      {"GreaterOrEqual", 12, Binary(ops::operator>=)},
      {"IsNaN", 9, OfReal(ops::IsNan)},
      {"IsInf", 10, IsInf},
      {"Where", 9, Where},
      {"And", 7, Binary(ops::operator&)},
      {"Or", 7, Binary(ops::operator|)},
      {"Xor", 7, Binary(ops::operator^)},
      {"Not", 1, Unary(ops::operator~)},
      {"BitwiseAnd", 18, Binary(ops::operator&)},
      {"BitwiseOr", 18, Binary(ops::operator|)},
      {"BitwiseXor", 18, Binary(ops::operator^)},
      {"BitwiseNot", 18, Unary(ops::operator~)},
      {"BitShift", 11, BitShift},
      {"Cast", 6, [](Operation& op) { return Cast(op, TypeToCastTo(op)); }},
      {"CastLike", 15, [](Operation& op) { return Cast(op, op.Input(1).dtype()); }},
      {"BitCast", 26, [](Operation& op) { return ops::Bitcast(op.Input(0), TypeToCastTo(op)); }},
  };
}

}  // namespace vtpu::onnx
