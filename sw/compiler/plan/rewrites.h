// Other ways to compute a kernel, which can fill more of a unit's lanes.
#pragma once

#include <vector>

#include "sw/compiler/kernel.h"
#include "sw/isa/chip_config.h"

namespace vtpu::compiler {

// Each is a list of simplified kernels that gives the same output. Whether it is faster is for the cost model
// to say. Adds the values that they need to the plan.
std::vector<std::vector<Kernel>> Rewrites(Plan& plan, const Kernel& kernel, const isa::ChipConfig& chip);

}  // namespace vtpu::compiler
