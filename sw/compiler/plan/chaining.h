// Decides which neighbouring kernels run together, so that their units overlap and large values stay out of
// device memory.
#pragma once

#include "sw/compiler/kernel.h"
#include "sw/isa/chip_config.h"

namespace vtpu::compiler {

// The plan's kernels, in order, in the chains that save the most estimated cycles. Without `fuse`, each is
// alone. Kernels are mapped by now, and their constants laid out.
std::vector<Chain> FormChains(const Plan& plan, const isa::ChipConfig& chip, bool fuse);

// The layer that the chain's cycles count for: that of its first product, or else of its first kernel.
graph::LayerId LayerOf(const Chain& chain);

}  // namespace vtpu::compiler
