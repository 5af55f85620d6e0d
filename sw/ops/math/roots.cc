// Square roots, by Newton's iteration on 1 / sqrt(m) for the argument's mantissa m.
#include "sw/ops/math.h"
#include "sw/ops/math/shortcuts.h"
#include "sw/ops/math/steps.h"

namespace vtpu::ops {
namespace {

// Less half the bits of a float, these are its inverse square root within 3.5%.
constexpr int32_t kRootSeed = 0x5f375a86;

// x = mantissa * 4^k, with the mantissa in [1/2, 2).
struct Radicand {
  explicit Radicand(Value x)
      : mantissa(FromBits((Bits(x) & ((2 << kFractionBits) - 1)) | PowerBits(-1))),
        shifted_k((Bits(x) - Bits(mantissa)) >> 1) {}

  Value InverseRoot(int iterations) const {
    const Value minus_half = mantissa * -0.5;
    Value y = FromBits(kRootSeed - (Bits(mantissa) >> 1));
    while (iterations-- > 0) y = Fma(y, Fma(minus_half * y, y, 0.5), y);
    return y;
  }

  Value mantissa;
  Value shifted_k;  // To add it to a float's bits is to multiply by 2^k.
};

}  // namespace

// In both, x < x + x picks out the positive, finite numbers.

Value Sqrt(Value x) {
  return InFloat32(x, [](Value wide) {
    const Radicand radicand(wide);
    const Value y = radicand.InverseRoot(2);
    const Value rough = radicand.mantissa * y;
    const Value root = Fma(Fma(-rough, rough, radicand.mantissa), y * 0.5, rough);
    const Value twice = wide + wide;
    return Noted(
        graph::Relation::kSquareRoot, wide,
        Where(wide < twice, FromBits(Bits(root) + radicand.shifted_k), Where(wide < 0, kNan, twice)));
  });
}

Value Rsqrt(Value x) {
  return InFloat32(x, [](Value wide) {
    const Radicand radicand(wide);
    const Value twice = wide + wide;
    const Value zero_or_infinity = FromBits(Bits(twice) ^ kExponentMask);
    return Where(wide < twice, FromBits(Bits(radicand.InverseRoot(3)) - radicand.shifted_k),
                 Where(wide >= 0, zero_or_infinity, kNan));
  });
}

}  // namespace vtpu::ops
