#include "sw/ops/value.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "sw/graph/evaluate.h"
#include "sw/ops/pick.h"
#include "sw/ops/shape.h"
#include "sw/support/error.h"
#include "sw/support/limits.h"
#include "sw/tensor/element_cast.h"

namespace vtpu::ops {
namespace {

template <typename To>
std::vector<To> Elements(const Tensor& tensor) {
  std::vector<To> elements(tensor.type().num_elements());
  VisitDType(tensor.dtype(), [&]<typename T>(T) {
    std::ranges::transform(tensor.values<T>(), elements.begin(), ElementCast<To, T>);
  });
  return elements;
}

template <typename Number>
Tensor ScalarOf(Number number, DType dtype) {
  return VisitDType(dtype, [&]<typename T>(T) {
    const T element = ElementCast<T>(number);
    if (!IsFloat(dtype) && ElementCast<Number>(element) != number) {
      throw InputError("{} is not a value of {}", number, ToString(dtype));
    }
    const auto bytes = std::as_bytes(std::span(&element, 1));
    return Tensor({dtype, {}}, {bytes.begin(), bytes.end()});
  });
}

}  // namespace

int64_t Value::size(int64_t axis) const { return graph_->type(id_).shape[ResolveAxis(axis, rank())]; }

bool Value::IsConstant() const { return graph_->IsConstant(id_); }

Tensor Value::Evaluate() const {
  if (!IsConstant()) throw InputError("a value of {} must be known at compile time", ToString(type()));
  const auto* constant = graph_->node(id_).As<graph::Constant>();
  return constant != nullptr ? constant->value : graph::Fold(*graph_, id_);
}

Value Operand::As(graph::Graph& graph, DType dtype) const {
  if (const auto* whole = std::get_if<int64_t>(&held_)) return Constant(graph, ScalarOf(*whole, dtype));
  if (const auto* real = std::get_if<double>(&held_)) return Constant(graph, ScalarOf(*real, dtype));
  if (value()->dtype() != dtype) {
    throw InputError("expected elements of {}, got {}", ToString(dtype), ToString(value()->type()));
  }
  return *value();
}

Value Constant(graph::Graph& graph, Tensor tensor) { return {graph, graph.AddConstant(std::move(tensor))}; }

Value Full(graph::Graph& graph, const TensorType& type, Operand element) {
  return Broadcast(element.As(graph, type.dtype), type.shape);
}

std::vector<int64_t> Integers(Value constant) { return Elements<int64_t>(constant.Evaluate()); }

std::vector<double> Reals(Value constant) { return Elements<double>(constant.Evaluate()); }

int64_t ResolveAxis(int64_t axis, int64_t rank) {
  if (axis < -rank || axis >= rank) throw InputError("there is no axis {} among {}", axis, rank);
  return axis < 0 ? axis + rank : axis;
}

Axes ResolveAxes(const Axes& axes, int64_t rank) {
  if (rank > limits::kWorkingAxes)
    throw InputError("a shape has {} axes, and the limit is {}", rank, limits::kAxes);
  Axes resolved;
  for (const int64_t axis : axes) {
    resolved.push_back(ResolveAxis(axis, rank));
    if (std::ranges::count(resolved, resolved.back()) > 1) throw InputError("axis {} is named twice", axis);
  }
  return resolved;
}

Axes AxisRange(int64_t first, int64_t last) {
  RequireListable(last - first);
  Axes axes(std::max<int64_t>(last - first, 0));
  std::iota(axes.begin(), axes.end(), first);
  return axes;
}

Shape CommonShape(const Shape& a, const Shape& b) {
  if (a.size() < b.size()) return CommonShape(b, a);
  Shape common = a;
  std::transform(b.rbegin(), b.rend(), a.rbegin(), common.rbegin(), [&](int64_t first, int64_t second) {
    if (first != second && first != 1 && second != 1) {
      throw InputError("{} and {} cannot be broadcast together", ToString(a), ToString(b));
    }
    return first == 1 ? second : first;
  });
  return common;
}

}  // namespace vtpu::ops
