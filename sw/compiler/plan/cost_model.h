// Estimates of the RTL's cycles. They only steer choices: reported cycles come from the chip's counters.
#pragma once

#include "sw/compiler/kernel.h"
#include "sw/isa/chip_config.h"

namespace vtpu::compiler {

// The cycles of the kernel's own unit, for a tile with these loop counts.
double ComputeCycles(const Kernel& kernel, const isa::ChipConfig& chip, const Shape& counts);

// Those of the activation stage, once the tile's sums are complete.
double DrainCycles(const Kernel& kernel, const isa::ChipConfig& chip, const Shape& counts);

// Those of the memory ports, for one instruction that copies `runs` runs of `bytes` in all.
double CopyCycles(const isa::ChipConfig& chip, int64_t bytes, int64_t runs);

// A value that is not large stays in the buffer, where its writer and its reader overlap by themselves.
bool IsLarge(const TensorType& type, const isa::ChipConfig& chip);

// What it costs to pass a value from one kernel to the next.
double HandOverCycles(const isa::ChipConfig& chip, const TensorType& type);

}  // namespace vtpu::compiler
