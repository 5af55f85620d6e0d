#pragma once

#include "sim/hbm/memory_description.h"
#include "sw/isa/program.h"
#include "sw/profile/timeline.h"
#include "sw/support/file.h"

namespace vtpu::profile {

// Writes Chrome's trace format, with a cycle as its microsecond: whole numbers keep neighbouring spans from
// overlapping when a viewer rounds them. Returns the number of spans that the tracks have dropped.
uint64_t WriteTimeline(const Timeline& timeline, const isa::Program& program, const MemoryDescription& memory,
                       OutputFile& file);

}  // namespace vtpu::profile
