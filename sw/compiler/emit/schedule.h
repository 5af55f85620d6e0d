// Walks each kernel's tiles, and puts their instructions in one order.
#pragma once

#include <vector>

#include "sw/compiler/emit/staging.h"

namespace vtpu::compiler {

// The order is that of a machine that does one thing at a time. The chip overlaps the instructions because
// neighbouring tiles and kernels are given different parts of the buffer and of the accumulators.
//
// Marks the last instruction of each layer, and fills in the `marked_by` and `memory_bytes` of `layers`.
Emission Schedule(const Plan& plan, const Placement& placement, const isa::ChipConfig& chip,
                  std::vector<isa::Layer>& layers);

}  // namespace vtpu::compiler
