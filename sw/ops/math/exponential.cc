// The exponential, and the functions that are made of it.
#include "sw/ops/math.h"
#include "sw/ops/math/coefficients.h"
#include "sw/ops/math/shortcuts.h"
#include "sw/ops/math/steps.h"

namespace vtpu::ops {
namespace {

// Beyond these, exp(x) is flushed to zero, exp(x) / 2 overflows, and exp(x) - 1 rounds to -1.
constexpr double kUnderflow = -88;
constexpr double kOverflow = 90;
constexpr double kNegligible = -20;

Value ReducedExp(Value r) { return Fma(Fma(Polynomial(r, coefficients::kExp), r, 1), r, 1); }
Value ReducedExpm1(Value r) { return Fma(Polynomial(r, coefficients::kExp) * r, r, r); }

// exp(x) * 2^exponent, for x within 128 of zero.
Value ScaledExp(Value x, int32_t exponent) {
  const ExponentSplit split(x, (2 * kBias) + exponent);
  return ScaleTwice(ReducedExp(split.r), split.biased);
}

// For x in [kNegligible, 0].
Value Expm1OfNonpositive(Value x) {
  const ExponentSplit split(x, kBias);
  const Value power = Power(split.biased);
  return Fma(power, ReducedExpm1(split.r), power - 1);
}

// The magnitude of `value` with the sign of x. It needs no constant that NegativeAbs() did not.
Value WithSignOf(Value value, Value x, Value negative_abs_x) {
  return FromBits(Bits(NegativeAbs(value)) ^ (Bits(x) ^ Bits(negative_abs_x)));
}

// (exp(a) + sign * exp(-a)) / 2, for a >= 0.
Value HalfSum(Value a, double sign) {
  const Value half = ScaledExp(Minimum(a, kOverflow), -1);
  // The second term has long been lost where the reciprocal would underflow.
  return Fma(QuickReciprocal(-Minimum(half, 0x1p64)), sign / 4, half);
}

}  // namespace

Value ExpOfNonpositive(Value x) {
  const ExponentSplit split(Maximum(x, kUnderflow), kBias);
  return ReducedExp(split.r) * Power(split.biased);
}

Value Exp(Value x) {
  return InFloat32(x, [](Value wide) { return ScaledExp(Clamp(wide, kUnderflow, kOverflow), 0); });
}

Value Expm1(Value x) {
  return InFloat32(x, [](Value wide) {
    // Half of the result is formed, because 2^n alone can overflow where it does not.
    const ExponentSplit split(Clamp(wide, kNegligible, 89), kBias - 1);
    const Value power = Power(split.biased);
    const Value half = Fma(power, ReducedExpm1(split.r), power - 0.5);
    return Where(wide * wide < 0x1p-50, wide, half + half);
  });
}

Value Sigmoid(Value x) {
  return InFloat32(x, [](Value wide) {
    const Value small = ExpOfNonpositive(NegativeAbs(wide));
    return QuickDivide(Where(wide < 0, small, 1), NegativeAbs(small + 1));
  });
}

Value Tanh(Value x) {
  return InFloat32(x, [](Value wide) {
    const Value negative = NegativeAbs(wide);
    const Value t = Expm1OfNonpositive(Maximum(negative + negative, kNegligible));
    return WithSignOf(QuickDivide(t, t + 2), wide, negative);
  });
}

Value Erf(Value x) {
  return InFloat32(x, [](Value wide) {
    const Value a = Minimum(Abs(wide), 4);
    const Value negative = NegativeAbs(a);
    const Value magnitude = Expm1OfNonpositive(Fma(Polynomial(a, coefficients::kErf), negative, negative));
    return Noted(graph::Relation::kErf, wide, CopySign(magnitude, wide));
  });
}

Value Sinh(Value x) {
  return InFloat32(x, [](Value wide) {
    const Value a = Abs(wide);
    return FlipSign(Where(a < 1, OddPolynomial(a, coefficients::kSinh), HalfSum(a, -1)), wide);
  });
}

Value Cosh(Value x) {
  return InFloat32(x, [](Value wide) { return HalfSum(Abs(wide), 1); });
}

}  // namespace vtpu::ops
