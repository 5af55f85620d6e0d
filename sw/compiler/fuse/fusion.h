// Groups a graph's nodes into kernels.
#pragma once

#include "sw/compiler/fuse/sources.h"

namespace vtpu::compiler {

// A contraction takes in its epilogue, and a pointwise node takes in those that only it uses. Without `fuse`,
// neither does. The kernels' loops are still the nodes' own.
Plan FormKernels(Sources& sources, bool fuse);

}  // namespace vtpu::compiler
