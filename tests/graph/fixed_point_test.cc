#include "sw/graph/fixed_point.h"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

#include "tests/refusal.h"

namespace vtpu::graph {
namespace {

constexpr int32_t kHalf = 1 << 30;

TEST(FixedPointTest, RescaleRoundsTwice) {
  EXPECT_EQ(Rescale(3, kHalf, 0), 2);
  EXPECT_EQ(Rescale(-3, kHalf, 0), -1);   // The product's ties go up,
  EXPECT_EQ(Rescale(-6, kHalf, -1), -2);  // and the shift's go away from zero.
  EXPECT_EQ(Rescale(5, kHalf, -1), 2);    // One rounding of 1.25 would give 1.
  EXPECT_EQ(Rescale(5, kHalf, 3), 20);
  EXPECT_EQ(Rescale(INT32_MIN, INT32_MIN, 0), INT32_MAX);
  EXPECT_EQ(Rescale(INT32_MAX, INT32_MAX, -31), 1);
}

TEST(FixedPointTest, RoundingShiftAgreesWithFloatingPoint) {
  std::mt19937 random(1);
  for (int i = 0; i < 10'000; ++i) {
    const int32_t x = static_cast<int32_t>(random()) >> (i % 31);
    ASSERT_EQ(RoundingShiftRight(x, i % 32), std::llround(std::ldexp(x, -(i % 32)))) << x << " >> " << i % 32;
  }
}

TEST(FixedPointTest, SplitsAFactor) {
  const auto split = [](double factor) {
    const auto [multiplier, exponent] = ToFixedPoint(factor);
    return std::pair(multiplier, exponent);
  };
  EXPECT_EQ(split(3), std::pair(3 << 29, 2));
  EXPECT_EQ(split(1 - 1e-12), std::pair(kHalf, 1));
  EXPECT_EQ(split(0x1p-32), std::pair(kHalf, -31));
  EXPECT_EQ(split(0x1p-33), std::pair(0, 0));
  EXPECT_EQ(split(0), std::pair(0, 0));
  for (const double factor : {-1.0, 0x1p31, std::nan("")}) {
    EXPECT_THAT([&] { ToFixedPoint(factor); }, Refuses("out of range"));
  }
}

}  // namespace
}  // namespace vtpu::graph
