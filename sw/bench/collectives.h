// Seeded collectives of float32 over a whole pod, and the cycles that docs/pods.md expects of them.
#pragma once

#include <cstdint>

#include "sim/pod/link_options.h"
#include "sw/graph/graph.h"

namespace vtpu::bench {

// `bytes` is the larger of each chip's input and output, which is rounded up to what the chips can share
// equally. A permute passes each value to the next chip along x, or along y if x has only one.
class CollectiveProblem {
 public:
  CollectiveProblem(graph::CollectiveOp op, const isa::PodShape& pod, int64_t bytes);

  const graph::Graph& graph() const { return graph_; }
  int64_t bytes() const { return elements_ * static_cast<int64_t>(sizeof(float)); }
  Tensor InputOf(int chip) const;
  bool IsRight(int chip, const Tensor& output) const;

  // The cycles in which the busiest link could carry its share.
  double Bound(const isa::ChipConfig& chip, const sim::LinkOptions& links) const;
  double Predicted(const isa::ChipConfig& chip, const sim::LinkOptions& links) const;

 private:
  int SourceOf(int chip) const;
  double LinkShare() const;

  graph::CollectiveOp op_;
  isa::PodShape pod_;
  int64_t elements_;
  graph::Graph graph_;
};

}  // namespace vtpu::bench
