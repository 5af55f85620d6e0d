// What the float32 routines share. Each operation on a Value here is one step of a vector program, but Bits()
// and FromBits() are free. Private to sw/ops.
#pragma once

#include <cstdint>
#include <limits>
#include <span>

#include "sw/ops/lanes.h"

namespace vtpu::ops {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

inline constexpr int32_t kFractionBits = 23;
inline constexpr int32_t kBias = 127;
inline constexpr int32_t kSignBit = INT32_MIN;
inline constexpr int32_t kFractionMask = (1 << kFractionBits) - 1;
inline constexpr int32_t kExponentMask = 0xff << kFractionBits;

// A float near this has no fraction, and the whole number that was added to it in its low bits.
inline constexpr double kRounder = 0x1.8p23;

// The bits of 2^exponent.
constexpr int32_t PowerBits(int32_t exponent) { return (exponent + kBias) << kFractionBits; }

// A constant as the sum of two floats.
struct SplitConstant {
  double high;
  double low;
};

// The high part has 16 bits, so its product with an exponent is exact.
inline constexpr SplitConstant kLn2 = {0x1.62e4p-1, 0x1.7f7d1cf79abcap-20};

inline Value Bits(Value x) { return Bitcast(x, DType::kInt32); }
inline Value FromBits(Value bits) { return Bitcast(bits, DType::kFloat32); }

// The power of two whose exponent field is the low bits of `biased`.
inline Value Power(Value biased) { return FromBits(Bits(biased) << kFractionBits); }

// -|x|, in one step.
inline Value NegativeAbs(Value x) { return FromBits(Bits(x) | kSignBit); }
// x, negated where `sign` has its sign bit set.
inline Value FlipSign(Value x, Value sign) { return FromBits(Bits(x) ^ (Bits(sign) & kSignBit)); }

// A computed x at the shape that it shares with `other`. A vector program loads only three tensors, so what a
// routine derives from a small operand is cheaper to compute again than to load.
Value Spread(Value x, Value other);

// coefficients[0] + coefficients[1] * x + ...
Value Polynomial(Value x, std::span<const float> coefficients);
// x + x^3 * Polynomial(x^2).
Value OddPolynomial(Value x, std::span<const float> coefficients);

// 1 / b to 0.8 ulp, and a / b to half of one, from -b. All of them must be far from overflow and underflow.
Value QuickReciprocal(Value minus_b);
Value QuickDivide(Value a, Value minus_b);
Value QuickDivide(Value a, Value minus_b, Value reciprocal);

// A positive, finite float as fraction * 2^exponent, with the fraction in [sqrt(1/2), sqrt(2)).
struct AroundOne {
  explicit AroundOne(Value x);

  Value shifted_exponent;  // An int32 that is exponent * 2^23.
  Value fraction;
};

// x = n * log(2) + r, with r within log(2) / 2 of zero. x must be NaN or within 128 of zero.
struct ExponentSplit {
  ExponentSplit(Value x, int32_t bias);

  Value biased;  // A float whose low bits are n + bias.
  Value n;
  Value coarse_r;  // Exact, but for the low part of log(2).
  Value r;
};

// x * 2^(k - 2 * kBias), where k is the low nine bits of `biased`. Two factors reach both ends of the range.
Value ScaleTwice(Value x, Value biased);

// Exp() for x <= 0, in fewer steps.
Value ExpOfNonpositive(Value x);

}  // namespace vtpu::ops
