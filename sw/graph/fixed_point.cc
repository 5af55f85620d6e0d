#include "sw/graph/fixed_point.h"

#include <cmath>

#include "sw/support/error.h"

namespace vtpu::graph {

FixedPointScale ToFixedPoint(double factor) {
  constexpr int64_t kOne = int64_t{1} << 31;
  if (std::isnan(factor) || factor < 0 || factor > std::numeric_limits<int32_t>::max()) {
    throw InputError("the scale factor {} is out of range", factor);
  }
  int exponent = 0;
  int64_t multiplier = std::llround(std::frexp(factor, &exponent) * kOne);
  if (multiplier == kOne) {
    multiplier /= 2;
    ++exponent;
  }
  if (exponent < -31) return {};
  return {static_cast<int32_t>(multiplier), exponent};
}

}  // namespace vtpu::graph
