#include "sw/tensor/tensor.h"

#include <gtest/gtest.h>

#include <cmath>

#include "tests/refusal.h"

namespace vtpu {
namespace {

Tensor Matrix() { return Tensor::Of<int16_t>({3, 2}, {1, 2, 3, 4, 5, 6}); }

TEST(TensorTest, Shapes) {
  EXPECT_EQ(NumElements({}), 1);
  EXPECT_EQ(NumElements({2, 0, 3}), 0);
  EXPECT_EQ(Strides({2, 3, 4}), (Shape{12, 4, 1}));
  EXPECT_EQ(Matrix().type().num_bytes(), 12);
  EXPECT_EQ(ToString(Matrix().type()), "int16[3, 2]");
}

TEST(TensorTest, ASliceOutlivesItsSource) {
  const Tensor slice = Matrix().Slice(1, 2).Reshaped({4});
  EXPECT_TRUE(slice == Tensor::Of<int16_t>({4}, {3, 4, 5, 6}));
  EXPECT_EQ(slice.Slice(4, 0).shape(), Shape{0});
}

TEST(TensorTest, EqualityIsOfTypeAndBits) {
  EXPECT_TRUE(Tensor::Scalar(NAN) == Tensor::Scalar(NAN));
  EXPECT_FALSE(Tensor::Scalar(0.0F) == Tensor::Scalar(-0.0F));
  EXPECT_FALSE(Tensor::Scalar(0.0F) == Tensor::Scalar(0));
  EXPECT_FALSE(Matrix() == Matrix().Reshaped({2, 3}));
}

TEST(TensorTest, RefusesWhatDoesNotFit) {
  EXPECT_THAT([] { Matrix().Reshaped({5}); }, Refuses("int16[5] takes 10 bytes, but there are 12"));
  EXPECT_THAT([] { Matrix().values<float>(); }, Refuses("expected float32 values, got int16[3, 2]"));
  EXPECT_THAT([] { Matrix().Slice(2, 2); }, Refuses("does not have 2 entries"));
  EXPECT_THAT([] { Matrix().Slice(-1, 1); }, Refuses("from entry -1"));
  EXPECT_THAT([] { Tensor::Scalar(1).Slice(0, 1); }, Refuses("int32[] does not have"));
}

TEST(Bf16Test, RoundsToNearestEvenBetweenEveryPairOfNeighbours) {
  for (uint16_t bits = 0x0080; bits < 0x7f80; ++bits) {
    const float low = ToFloat({bits});
    const float tie = low + std::ldexp(1.0F, std::ilogb(low) - 8);
    ASSERT_EQ(ToBf16(low).bits, bits);
    ASSERT_EQ(ToBf16(std::nextafter(tie, 0.0F)).bits, bits);
    ASSERT_EQ(ToBf16(tie).bits, bits + (bits % 2));
    ASSERT_EQ(ToBf16(-std::nextafter(tie, INFINITY)).bits, 0x8000 + bits + 1);
  }
}

TEST(Bf16Test, SpecialValues) {
  EXPECT_EQ(ToFloat({0x3fc0}), 1.5);
  EXPECT_EQ(ToFloat(ToBf16(-INFINITY)), -INFINITY);
  EXPECT_TRUE(std::isnan(ToFloat(ToBf16(std::bit_cast<float>(0x7f80'0001)))));
  EXPECT_EQ(ToBf16(-1e-39F).bits, 0x8000);
  EXPECT_EQ(ToFloat({0x007f}), 0);
}

}  // namespace
}  // namespace vtpu
