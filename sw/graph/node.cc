#include "sw/graph/node.h"

#include <array>
#include <limits>

namespace vtpu::graph {

ElementwiseOp Combiner(ScatterOp op) {
  using enum ElementwiseOp;
  return std::array{kAdd, kMul, kMin, kMax}.at(static_cast<size_t>(op) - 1);
}

ElementwiseOp Combiner(ReduceOp op) {
  using enum ElementwiseOp;
  return std::array{kAdd, kMax, kMin, kMul}.at(static_cast<size_t>(op));
}

double Identity(ReduceOp op, DType dtype) {
  if (op == ReduceOp::kSum || op == ReduceOp::kProduct) return op == ReduceOp::kSum ? 0 : 1;
  return VisitDType(dtype, [op]<typename T>(T) -> double {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      return static_cast<double>(op == ReduceOp::kMax ? Limits::min() : Limits::max());
    } else {
      return (op == ReduceOp::kMax ? -1 : 1) * std::numeric_limits<double>::infinity();
    }
  });
}

Shape Loops(const Node& node) {
  Shape loops = node.type.shape;
  const auto append = [&](const Shape& more) { loops.insert(loops.end(), more.begin(), more.end()); };
  if (const auto* reduce = node.As<Reduce>()) append(reduce->reduction);
  if (const auto* contract = node.As<Contract>()) append(contract->reduction);
  return loops;
}

int64_t Macs(const Node& node) { return node.As<Contract>() != nullptr ? NumElements(Loops(node)) : 0; }

}  // namespace vtpu::graph
