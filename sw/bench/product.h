// How fast the simulation is, beside plain C++ on the same host.
#pragma once

#include <cstdint>
#include <functional>

#include "sw/runtime/samples.h"

namespace vtpu::bench {

// The best of a few 512 x 512 x 512 products by ScalarProduct().
double ScalarLoopMacsPerSecond();

struct ProductResult {
  Profile profile;  // Its time covers the copies and the run, but not the compiler.
  int64_t macs = 0;
  bool right = false;  // Equal to the host's product in every element.
};

// Multiplies two seeded, full-range INT8 matrices of `size` x `size` on the device.
ProductResult RunProduct(Device& device, int64_t size, const std::function<void(const Progress&)>& observer);

}  // namespace vtpu::bench
