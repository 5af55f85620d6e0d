// Says in words what limits a layer.
#pragma once

#include <string>
#include <vector>

#include "sim/hbm/memory_description.h"
#include "sw/profile/profiler.h"

namespace vtpu::profile {

// Bytes in a chip's cycle, one way: the less of what its ports and its memory can move.
double PeakBandwidth(const isa::ChipConfig& chip, const MemoryDescription& memory);

// The indices of the `count` layers with the most cycles, costliest first. None has no cycles.
std::vector<size_t> CostliestLayers(const Measurements& measured, size_t count);

// The largest loss, or kUseful if that is small.
Cause Limit(const Account& account);

// Names the limit, says why, and adds the next loss.
std::string Explain(const Account& account, const isa::ChipConfig& chip, const MemoryDescription& memory);

}  // namespace vtpu::profile
