// Each replacement in rtl/primitives.h against the function of Verilator's that it replaces.
#include "rtl/primitives.h"

#include <gtest/gtest.h>

#include <random>

#undef VL_EXTENDS_II
#undef VL_MULS_III
#undef VL_ASSIGNSEL_WI
#undef VL_SEL_IWII
#undef VL_SEL_WWII

namespace vtpu::primitives {
namespace {

template <int kBits>
using Wide = VlWide<VL_WORDS_I(kBits)>;

template <int kBits>
Wide<kBits> RandomWide(std::mt19937& random) {
  Wide<kBits> wide{};
  for (EData& word : wide.m_storage) word = random();
  wide[VL_WORDS_I(kBits) - 1] &= VL_MASK_E(kBits);
  return wide;
}

template <int kTotalBits, int kBits>
void CheckNarrowFields() {
  std::mt19937 random(kTotalBits + kBits);
  for (int low = 0; low + kBits <= kTotalBits; ++low) {
    Wide<kTotalBits> ours = RandomWide<kTotalBits>(random);
    Wide<kTotalBits> theirs = ours;
    // Verilator masks what it extracts, and what it inserts may have stray upper bits.
    EXPECT_EQ(Extract<kTotalBits>(ours, low, kBits) & VL_MASK_I(kBits),
              VL_SEL_IWII(kTotalBits, theirs, low, kBits) & VL_MASK_I(kBits));
    const IData value = random();
    Insert<kTotalBits, kBits>(low, ours, value);
    VL_ASSIGNSEL_WI(kTotalBits, kBits, low, theirs, value);
    EXPECT_TRUE(VL_EQ_W(VL_WORDS_I(kTotalBits), ours, theirs)) << kBits << " bits at " << low;
  }
}

template <int kTotalBits, int kBits>
void CheckWideFields() {
  std::mt19937 random(kTotalBits + kBits);
  for (int low = 0; low + kBits <= kTotalBits; ++low) {
    const Wide<kTotalBits> wide = RandomWide<kTotalBits>(random);
    Wide<kBits> ours{};
    Wide<kBits> theirs{};
    ExtractWide<kBits, kTotalBits>(ours, wide, low, kBits);
    VL_SEL_WWII(kBits, kTotalBits, theirs, wide, low, kBits);
    EXPECT_TRUE(VL_EQ_W(VL_WORDS_I(kBits), ours, theirs)) << kBits << " bits at " << low;
  }
}

TEST(Primitives, ExtendSigns) {
  std::mt19937 random(1);
  for (int bits = 1; bits <= 32; ++bits) {
    for (int trial = 0; trial < 100; ++trial) {
      const IData value = random() & VL_MASK_I(bits);
      EXPECT_EQ(SignExtend(bits, value), VL_EXTENDS_II(32, bits, value));
    }
  }
}

TEST(Primitives, MultiplySignedNumbers) {
  std::mt19937 random(1);
  for (int bits = 1; bits <= 16; ++bits) {  // Wider products overflow an int in Verilator's function.
    for (int trial = 0; trial < 100; ++trial) {
      const IData left = random() & VL_MASK_I(bits);
      const IData right = random() & VL_MASK_I(bits);
      EXPECT_EQ(MultiplySigned(bits, left, right), VL_MULS_III(bits, left, right));
    }
  }
  EXPECT_EQ(MultiplySigned(32, -300, 70'000), VL_MULS_III(32, -300, 70'000));
}

TEST(Primitives, InsertAndExtractLanes) {
  CheckNarrowFields<256, 8>();
  CheckNarrowFields<256, 16>();
  CheckNarrowFields<256, 32>();
  CheckNarrowFields<112, 16>();
  CheckNarrowFields<99, 8>();
  CheckNarrowFields<99, 9>();
}

TEST(Primitives, ExtractRows) {
  CheckWideFields<256, 128>();
  CheckWideFields<203, 96>();
  CheckWideFields<256, 100>();
}

}  // namespace
}  // namespace vtpu::primitives
