// The rounding rules of quantized models, as TensorFlow Lite's reference kernels apply them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

namespace vtpu::graph {

// x / 2^count for a count in [0, 31], with ties away from zero.
constexpr int32_t RoundingShiftRight(int32_t x, int count) {
  if (count == 0) return x;
  const int64_t half = int64_t{1} << (count - 1);
  return static_cast<int32_t>((x + half - (x < 0 ? 1 : 0)) >> count);
}

// x * (multiplier / 2^31) * 2^exponent. A positive exponent shifts x first, wrapping. The product is then
// rounded with ties up and saturated, and a negative exponent rounds it a second time.
constexpr int32_t Rescale(int32_t x, int32_t multiplier, int32_t exponent) {
  const int32_t shifted = x << std::clamp(exponent, 0, 31);
  const int64_t rounded = ((int64_t{shifted} * multiplier) + (1 << 30)) >> 31;
  const auto saturated =
      static_cast<int32_t>(std::min<int64_t>(rounded, std::numeric_limits<int32_t>::max()));
  return RoundingShiftRight(saturated, -std::clamp(exponent, -31, 0));
}

// A real factor, as the operands of Rescale.
struct FixedPointScale {
  int32_t multiplier = 0;
  int32_t exponent = 0;
};

// The multiplier is in [2^30, 2^31), or zero for a factor too small to matter. Throws InputError unless the
// factor is in [0, 2^31).
FixedPointScale ToFixedPoint(double factor);

}  // namespace vtpu::graph
