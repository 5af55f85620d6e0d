#include "sw/import/onnx/doubles.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

namespace vtpu::onnx {
namespace {

const std::map<std::string_view, double (*)(double)> kUnary = {
    {"Neg", [](double x) { return -x; }},
    {"Reciprocal", [](double x) { return 1 / x; }},
    {"Abs", std::abs},
    {"Floor", std::floor},
    {"Ceil", std::ceil},
    {"Round", std::nearbyint},
    {"Sqrt", std::sqrt},
    {"Exp", std::exp},
    {"Log", std::log},
    {"Sin", std::sin},
    {"Cos", std::cos},
};

const std::map<std::string_view, std::function<double(double, double)>> kBinary = {
    {"Add", std::plus()},
    {"Sub", std::minus()},
    {"Mul", std::multiplies()},
    {"Div", std::divides()},
    {"Pow", [](double base, double exponent) { return std::pow(base, exponent); }},
};

}  // namespace

std::optional<Value> FoldDoubles(std::string_view type, Operation& op) {
  if (!kUnary.contains(type) && !kBinary.contains(type)) return std::nullopt;
  const Value a = op.Input(0);
  if (a.dtype() != DType::kFloat64) return std::nullopt;
  const Value b = kBinary.contains(type) ? op.Input(1) : a;
  const Shape shape = ops::CommonShape(a.shape(), b.shape());
  const auto numbers = [&](Value x) {
    return ops::Reals(op.Known(ops::Broadcast(x, shape), "a float64's operand"));
  };
  std::vector<double> results = numbers(a);
  if (kUnary.contains(type)) {
    std::ranges::transform(results, results.begin(), kUnary.at(type));
  } else {
    std::ranges::transform(results, numbers(b), results.begin(), kBinary.at(type));
  }
  return ops::Constant(op.graph(), Tensor::Of(shape, results));
}

}  // namespace vtpu::onnx
