// Finds the nodes after a contraction that the activation stage can compute.
#pragma once

#include <vector>

#include "sw/compiler/fuse/sources.h"

namespace vtpu::compiler {

struct FusedEpilogue {
  Epilogue epilogue;
  std::vector<Source> arrays;  // The kernel's inputs from Product::kArrays on.
  NodeId result = 0;           // The last node that was taken in.
};

// `only_user[id]` is the one node that uses `id`, or `id` itself if there is no such node.
FusedEpilogue FuseEpilogue(Sources& sources, const std::vector<NodeId>& only_user, NodeId contraction);

}  // namespace vtpu::compiler
