// Finds the loops along which one kernel can hand its output to others, block by block.
#pragma once

#include "sw/compiler/kernel.h"

namespace vtpu::compiler {

// The chain with `writer` first, if the chain reads its output and they can share a loop. The shared loops
// are the parallel ones of the chain's last kernel, and loops are split until they match.
std::optional<Chain> Prepend(const Kernel& writer, const Chain& chain);

// Makes the last kernel's loops its own again where they cut no block. Nothing can be prepended after this.
Chain Finish(Chain chain);

}  // namespace vtpu::compiler
