#pragma once

#include <cstdint>

#include "sim/hbm/memory_description.h"

namespace vtpu::hbm {

struct Counters {
  uint64_t reads = 0;  // Requests, of 64 bytes each.
  uint64_t writes = 0;
  uint64_t row_hits = 0;  // Accesses other than the first after a row opens.

  uint64_t bytes() const { return (reads + writes) * MemoryDescription::kRequestBytes; }
};

}  // namespace vtpu::hbm
