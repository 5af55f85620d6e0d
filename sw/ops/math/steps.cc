#include "sw/ops/math/steps.h"

#include <bit>
#include <numbers>

#include "sw/ops/shape.h"

namespace vtpu::ops {
namespace {

// Less the bits of a float, these are its reciprocal within 5.1%.
constexpr int32_t kReciprocalSeed = 0x7ef311c7;

}  // namespace

Value Spread(Value x, Value other) {
  return x.IsConstant() ? x : Broadcast(x, CommonShape(x.shape(), other.shape()));
}

Value Polynomial(Value x, std::span<const float> coefficients) {
  Operand sum = coefficients.back();
  for (size_t i = coefficients.size() - 1; i-- > 0;) sum = Fma(x, sum, coefficients[i]);
  return *sum.value();
}

Value OddPolynomial(Value x, std::span<const float> coefficients) {
  const Value square = x * x;
  return Fma(Polynomial(square, coefficients) * square, x, x);
}

Value QuickReciprocal(Value minus_b) {
  Value y = FromBits((kReciprocalSeed ^ kSignBit) - Bits(minus_b));
  // The first correction cubes the error, and the second squares it.
  const Value error = Fma(minus_b, y, 1);
  y = Fma(y, Fma(error, error, error), y);
  return Fma(y, Fma(minus_b, y, 1), y);
}

Value QuickDivide(Value a, Value minus_b) { return QuickDivide(a, minus_b, QuickReciprocal(minus_b)); }

Value QuickDivide(Value a, Value minus_b, Value reciprocal) {
  const Value quotient = a * reciprocal;
  return Fma(Fma(minus_b, quotient, a), reciprocal, quotient);
}

AroundOne::AroundOne(Value x)
    : shifted_exponent((Bits(x) - std::bit_cast<int32_t>(std::numbers::sqrt2_v<float> / 2)) & ~kFractionMask),
      fraction(FromBits(Bits(x) - shifted_exponent)) {}

ExponentSplit::ExponentSplit(Value x, int32_t bias)
    : biased(Fma(x, std::numbers::log2e, kRounder + bias)),
      n(biased - (kRounder + bias)),
      coarse_r(Fma(n, -kLn2.high, x)),
      r(Fma(n, -kLn2.low, coarse_r)) {}

Value ScaleTwice(Value x, Value biased) {
  const Value first = (Bits(biased) >> 1) << kFractionBits;
  return x * FromBits(first) * FromBits((Bits(biased) << kFractionBits) - first);
}

}  // namespace vtpu::ops
