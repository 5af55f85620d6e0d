#include "sw/bench/scalar_loop.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <random>
#include <span>
#include <vector>

namespace vtpu::bench {
namespace {

// The compiler may not look inside, and so can neither drop it nor fit it to one size.
// NOLINTNEXTLINE(clang-diagnostic-unknown-attributes)
[[gnu::noipa]] std::vector<int32_t> ScalarProduct(std::span<const int8_t> a,
                                                  std::span<const int8_t> b_transposed, int64_t size) {
  std::vector<int32_t> c(size * size);
  for (int64_t row = 0; row < size; ++row) {
    for (int64_t column = 0; column < size; ++column) {
      int32_t sum = 0;
      for (int64_t k = 0; k < size; ++k) sum += a[row * size + k] * b_transposed[column * size + k];
      c[row * size + column] = sum;
    }
  }
  return c;
}

}  // namespace

double ScalarLoopMacsPerSecond() {
  constexpr int64_t kSize = 512;
  constexpr int kRepeats = 3;
  std::vector<int8_t> both(2 * kSize * kSize);
  std::ranges::generate(both, std::mt19937());
  double best = 0;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    ScalarProduct(std::span(both).first(kSize * kSize), std::span(both).last(kSize * kSize), kSize);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, kSize * kSize * kSize / elapsed.count());
  }
  return best;
}

}  // namespace vtpu::bench
