#pragma once

#include <span>

#include "sim/hbm/memory_description.h"
#include "sw/isa/pod_shape.h"
#include "sw/isa/program.h"
#include "sw/profile/timeline.h"
#include "sw/support/file.h"

namespace vtpu::profile {

struct ChipTimeline {
  const Timeline& timeline;
  const isa::Program& program;
};

// Writes Chrome's trace format, with a process for each chip and a cycle as its microsecond: whole numbers
// keep neighbouring spans from overlapping when a viewer rounds them. Returns the number of spans that the
// tracks have dropped.
uint64_t WriteTimeline(std::span<const ChipTimeline> chips, const isa::PodShape& pod,
                       const MemoryDescription& memory, OutputFile& file);

}  // namespace vtpu::profile
