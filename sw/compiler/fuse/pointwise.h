// Turns a group of nodes that work element by element into one vector program.
#pragma once

#include <optional>
#include <set>
#include <vector>

#include "sw/compiler/fuse/sources.h"

namespace vtpu::compiler {

struct FusedPointwise {
  VectorProgram program;
  std::vector<Source> inputs;
};

bool IsPointwise(const graph::Node& node);

// The group's last node is the result. Gives nothing if the vector unit is too small; one node always fits.
std::optional<FusedPointwise> FusePointwise(Sources& sources, const std::set<NodeId>& group);

// Skips a conversion that any load of the vector unit does by itself.
Source SkipWidening(const Sources& sources, Source source, const Shape& loops);

// The program that copies its input's elements.
VectorProgram CopyProgram(DType dtype);

// The program that folds elements of `from` into `to`.
VectorProgram ReductionProgram(graph::ReduceOp op, DType from, DType to);

}  // namespace vtpu::compiler
