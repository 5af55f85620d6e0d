#pragma once

#include <string>

#include "sim/hbm/memory_description.h"
#include "sw/profile/profiler.h"

namespace vtpu::profile {

struct Conditions {
  std::string title;
  isa::ChipConfig chip;
  MemoryDescription memory;
  bool stressed = false;   // The buses stalled at random.
  bool cut_short = false;  // By a fault or a deadline.
};

// The report: one HTML file that needs no other.
std::string ToHtml(const Measurements& measured, const Conditions& conditions);

}  // namespace vtpu::profile
