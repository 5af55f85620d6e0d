// The MXU's BF16 product against the host's. `make arithmetic` sets VTPU_EVERY_PAIR, and so tries all 2^32.
#include <gtest/gtest.h>

#include <cstdlib>

#include "Vtb_products_tiny.h"
#include "sw/reference/floats.h"
#include "tb/harness/harness.h"

namespace vtpu::tb {
namespace {

TEST(Bf16Products, AgreeWithEverySecondOperand) {
  constexpr uint32_t kNumbers = 1 << 16;
  constexpr uint32_t kLanes = sizeof(Vtb_products_tiny::products_o) / sizeof(uint32_t);
  Harness harness(1);
  auto& pins = harness.Load<Vtb_products_tiny>();
  harness.Reset();
  const uint32_t stride = std::getenv("VTPU_EVERY_PAIR") != nullptr ? 1 : 509;
  for (uint32_t a = 0; a < kNumbers; a += stride) {
    for (uint32_t first = 0; first < kNumbers; first += kLanes) {
      pins.a_i = a;
      pins.first_b_i = first;
      harness.Tick();
      for (uint32_t lane = 0; lane < kLanes; ++lane) {
        const uint32_t expected = reference::FloatMultiply(a << 16, (first + lane) << 16);
        if (pins.products_o[lane] == expected) continue;
        FAIL() << fmt::format("{:#06x} x {:#06x}: expected {:#010x}, got {:#010x}", a, first + lane, expected,
                              pins.products_o[lane]);
      }
    }
  }
}

}  // namespace
}  // namespace vtpu::tb
