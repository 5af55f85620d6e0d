#pragma once

#include <cstdint>
#include <optional>

namespace vtpu::sim {

// Ways to make the chip's buses less kind, for tests.
struct BusOptions {
  // Stalls every channel at random, and mixes the answers to different read IDs.
  std::optional<uint32_t> delay_seed;
  // Bursts that touch the device addresses from `error_begin` up to `error_end` get a bus error.
  uint64_t error_begin = 0;
  uint64_t error_end = 0;
};

}  // namespace vtpu::sim
