#include "sw/graph/node.h"

namespace vtpu::graph {

Shape Loops(const Node& node) {
  Shape loops = node.type.shape;
  const auto append = [&](const Shape& more) { loops.insert(loops.end(), more.begin(), more.end()); };
  if (const auto* reduce = node.As<Reduce>()) append(reduce->reduction);
  if (const auto* contract = node.As<Contract>()) append(contract->reduction);
  return loops;
}

int64_t Macs(const Node& node) { return node.As<Contract>() != nullptr ? NumElements(Loops(node)) : 0; }

}  // namespace vtpu::graph
