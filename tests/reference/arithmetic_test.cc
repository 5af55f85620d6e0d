#include "sw/reference/arithmetic.h"

#include <gtest/gtest.h>

#include <vector>

#include "sw/reference/tile.h"
#include "tests/random/dice.h"

namespace vtpu::reference {
namespace {

using enum isa::VectorOp;
using random_programs::Dice;

constexpr uint32_t Bits(float number) { return std::bit_cast<uint32_t>(number); }

constexpr uint32_t kLeast = 0x0080'0000;
constexpr uint32_t kMost = 0x7f7f'ffff;
constexpr uint32_t kMinusOne = ~0U;

TEST(Arithmetic, EveryOperationOnChosenOperands) {
  struct Case {
    isa::VectorOp op;
    uint32_t a, b, c, result;
  };
  const std::vector<Case> cases = {
      {kMove, 0xffa0'0001, 0, 0, 0xffa0'0001},
      {kAdd, 0x7fff'ffff, 1, 0, kSignBit},
      {kSub, 0, 1, 0, kMinusOne},
      {kMul, 0x1'0001, 0x1'0001, 0, 0x2'0001},
      {kMadd, kMinusOne, 3, 10, 7},
      {kMin, kMinusOne, 1, 0, kMinusOne},
      {kMax, kMinusOne, 1, 0, 1},
      {kAnd, 12, 10, 0, 8},
      {kOr, 12, 10, 0, 14},
      {kXor, 12, 10, 0, 6},
      {kShl, 3, 63, 0, kSignBit},
      {kShr, kSignBit, 63, 0, 1},
      {kSra, kSignBit, 63, 0, kMinusOne},
      {kClz, 0, 0, 0, 32},
      {kClz, 0x100, 0, 0, 23},
      {kEq, 5, 5, 0, 1},
      {kLt, kMinusOne, 0, 0, 1},
      {kLt, 4, 4, 0, 0},
      {kLe, 4, 4, 0, 1},
      {kLtu, kMinusOne, 0, 0, 0},
      {kSelect, kSignBit, 1, 2, 1},
      {kSelect, 0, 1, 2, 2},
      {kRescale, kSignBit, kSignBit, 0, 0x7fff'ffff},
      {kRescale, 100, 1 << 30, 64 + 1, 100},
      {kRescale, kSignBit, 0x7fff'ffff, 32, 0},
      {kRoundShift, 5, 1, 0, 3},
      {kRoundShift, -5U, 33, 0, -3U},
      {kRoundShift, 0x7fff'ffff, 31, 0, 1},
      {kFadd, Bits(0x1p24F), Bits(1), 0, Bits(0x1p24F)},
      {kFadd, Bits(0x1p24F), Bits(3), 0, Bits(0x1p24F + 4)},
      {kFadd, kLeast - 1, kLeast - 1, 0, 0},
      {kFadd, kInfinity, kInfinity | kSignBit, 0, kNan},
      {kFadd, kMost, kMost, 0, kInfinity},
      {kFsub, kLeast, kLeast + 1, 0, kSignBit},
      {kFsub, Bits(2), Bits(2), 0, 0},
      {kFmul, 1, kInfinity, 0, kNan},
      {kFmul, Bits(-0.0F), Bits(2), 0, kSignBit},
      // With subnormals this would round up to the least normal number. With 24 bits it stays below.
      {kFmul, kLeast, 0x3f7f'ffff, 0, 0},
      {kFmul, kLeast + 1, 0x3f7f'fffe, 0, kLeast},
      {kFma, Bits(1 + 0x1p-23F), Bits(1 - 0x1p-23F), Bits(-1), Bits(-0x1p-46F)},
      {kFma, kMost, Bits(2), kMost | kSignBit, kMost},
      {kFma, Bits(-0x1p-75F), Bits(0x1p-75F), kLeast, 0},
      {kFma, Bits(-0x1p-75F), Bits(0x1p-76F), kLeast, kLeast},
      {kFmin, 0, kSignBit, 0, kSignBit},
      {kFmin, Bits(1), 0xff80'0001, 0, kNan},
      {kFmin, 1, Bits(1), 0, 0},
      {kFmax, kSignBit, 0, 0, 0},
      {kFmax, Bits(-1), Bits(-2), 0, Bits(-1)},
      {kFmax, kNan + 1, Bits(1), 0, kNan},
      {kFeq, 1, kSignBit, 0, 1},
      {kFeq, kNan, kNan, 0, 0},
      {kFlt, kSignBit, 0, 0, 0},
      {kFlt, Bits(-2), Bits(-1), 0, 1},
      {kFle, 0, kSignBit, 0, 1},
      {kFle, kNan, kInfinity, 0, 0},
      {kToFloat, (1 << 24) + 3, 0, 0, Bits(0x1p24F + 4)},
      {kToFloat, kSignBit, 0, 0, Bits(-0x1p31F)},
      {kToInt, Bits(-2.9F), 0, 0, -2U},
      {kToInt, Bits(0x1p31F), 0, 0, 0x7fff'ffff},
      {kToInt, kInfinity | kSignBit, 0, 0, kSignBit},
      {kToInt, kNan, 0, 0, 0},
      {kRoundToInt, Bits(2.5F), 0, 0, 2},
      {kRoundToInt, Bits(-3.5F), 0, 0, -4U},
      {kRoundToBf16, 0x3f80'8000, 0, 0, 0x3f80'0000},
      {kRoundToBf16, 0x3f81'8000, 0, 0, 0x3f82'0000},
      {kRoundToBf16, kMost, 0, 0, kInfinity},
      {kRoundToBf16, kSignBit | (kLeast - 1), 0, 0, kSignBit},
      {kRoundToBf16, 0xff80'0001, 0, 0, kNan},
  };
  for (const auto& [op, a, b, c, result] : cases) {
    EXPECT_EQ(VectorLane(op, a, b, c), result) << Name(op) << std::hex << ' ' << a << ' ' << b << ' ' << c;
  }
}

TEST(Arithmetic, RescaleIsTwoRoundingsOfTheExactValues) {
  static_assert(std::numeric_limits<long double>::digits >= 64);
  Dice dice(1);
  for (int i = 0; i < 50'000; ++i) {
    const int32_t x = dice.Integer();
    const int32_t multiplier = dice.Integer();
    const int exponent = dice.Between(-32, 31);
    const long double shifted = static_cast<int32_t>(static_cast<uint32_t>(x) << std::max(exponent, 0));
    const long double high = std::min(std::floor(std::ldexp(shifted * multiplier, -31) + 0.5L), 0x1p31L - 1);
    ASSERT_EQ(Rescale(x, multiplier, exponent), std::llround(std::ldexp(high, std::min(exponent, 0))))
        << x << ' ' << multiplier << ' ' << exponent;
  }
}

double Widen(uint32_t bits) {
  const auto number = std::bit_cast<float>(bits);
  return std::isnormal(number) || !std::isfinite(number) ? number : std::copysign(0.0, number);
}

// To 24 bits with no lower end to the exponent, and only then to zero.
uint32_t Narrow(double number) {
  if (std::isnan(number)) return kNan;
  int exponent = 0;
  const auto fraction = static_cast<float>(std::frexp(number, &exponent));
  const double rounded = std::ldexp(double{fraction}, exponent);
  if (std::abs(rounded) >= 0x1p128) return kInfinity | (rounded < 0 ? kSignBit : 0);
  return Bits(static_cast<float>(std::abs(rounded) < 0x1p-126 ? std::copysign(0.0, rounded) : rounded));
}

// A double holds a product exactly, and a sum closely enough that rounding it again does no harm.
TEST(Arithmetic, SumsAndProductsAreThoseOfDoubles) {
  for (int seed = 0; seed < 200; ++seed) {
    Dice dice(seed);
    for (int i = 0; i < 250; ++i) {
      const uint32_t a = dice.Number(true);
      const uint32_t b = dice.Number(true);
      ASSERT_EQ(FloatAdd(a, b), Narrow(Widen(a) + Widen(b))) << std::hex << a << ' ' << b;
      ASSERT_EQ(FloatMultiply(a, b), Narrow(Widen(a) * Widen(b))) << std::hex << a << ' ' << b;
    }
  }
}

TEST(Arithmetic, TheFastTileProductIsAChainOfCells) {
  constexpr size_t kSize = 19;
  for (int seed = 0; seed < 300; ++seed) {
    Dice dice(seed);
    Tile tile(kSize, true);
    std::vector<int16_t> x(PaddedLanes(kSize));
    for (size_t k = 0; k < kSize; ++k) {
      x[k] = static_cast<int16_t>(dice.Number(true) >> 16);
      for (int16_t& weight : tile.row(k).first(kSize)) weight = static_cast<int16_t>(dice.Number(true) >> 16);
    }
    std::vector<uint32_t> sums(x.size());
    TileMultiplier(tile).Multiply(x, sums);
    for (size_t c = 0; c < kSize; ++c) {
      uint32_t sum = 0;
      for (size_t k = 0; k < kSize; ++k) sum = AddBf16Product(sum, x[k], tile.row(k)[c]);
      ASSERT_EQ(sums[c], sum) << "seed " << seed << ", column " << c;
    }
  }
}

}  // namespace
}  // namespace vtpu::reference
