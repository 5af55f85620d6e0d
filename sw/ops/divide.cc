// Quotients and remainders. The vector unit has no divider.
#include <algorithm>
#include <cmath>

#include "sw/ops/math.h"
#include "sw/ops/math/shortcuts.h"
#include "sw/ops/math/steps.h"
#include "sw/ops/shape.h"

namespace vtpu::ops {
namespace {

// Floats

// The signed mantissa, with the exponent field of `bits`, and negated if that has the sign bit.
Value MantissaWith(Value x, int32_t bits) { return FromBits((Bits(x) & ~kExponentMask) ^ bits); }

// 2^e for an x with the exponent e, and 2^(1 - e). Zeros and infinities, as which NaN counts, give each
// other.
Value PowerOf(Value x) { return FromBits(Bits(x) & kExponentMask); }
Value TwoOverPowerOf(Value x) { return FromBits(Bits(PowerOf(x)) ^ kExponentMask); }

// A positive `power`, or NaN where x is.
Value PassNan(Value power, Value x) { return Maximum(power, Minimum(x, 0)); }

Value DivideFloats(Value dividend, Value divisor) {
  const Value a = Spread(dividend, divisor);
  const Value b = Spread(divisor, dividend);
  constexpr int32_t kMinusOne = PowerBits(0) | kSignBit;
  const Value minus_mantissa = MantissaWith(b, kMinusOne);
  // Only this is worth computing once for each element of a broadcast divisor.
  const Value reciprocal =
      QuickReciprocal(b.id() == divisor.id() ? minus_mantissa : MantissaWith(divisor, kMinusOne));
  const Value half = QuickDivide(MantissaWith(a, PowerBits(-1)), minus_mantissa, reciprocal);
  // With the larger power first, nothing overflows or underflows unless the result does.
  const Value up = PowerOf(a);
  const Value down = TwoOverPowerOf(b);
  return half * PassNan(Maximum(up, down), Minimum(a, b)) * Minimum(up, down);
}

// If the host can take the divisor's reciprocal, one correction is enough.
std::optional<Value> DivideByConstantFloats(Value a, Value b) {
  std::vector<float> reciprocals;
  bool exact = true;
  for (const double divisor : Reals(b)) {
    if (!(std::abs(divisor) >= 0x1p-64 && std::abs(divisor) <= 0x1p64)) return std::nullopt;
    reciprocals.push_back(1 / static_cast<float>(divisor));
    exact = exact && reciprocals.back() * divisor == 1;
  }
  const Value y = Constant(a.graph(), Tensor::Of(b.shape(), reciprocals));
  const Value rough = a * y;
  if (exact) return rough;
  const Value corrected = Fma(Fma(rough, -b, a), y, rough);
  // The correction loses a zero's sign, and makes NaN of infinity.
  return Noted(graph::Relation::kRefinedQuotient, rough, Where(Abs(corrected) > 0, corrected, rough));
}

// Long division of the mantissas, 20 bits at a time. Each partial remainder is exact.
Value FloatRemainder(Value a, Value b) {
  constexpr int32_t kStride = 20;
  const Value dividend = Abs(a);
  const Value divisor = Abs(b);
  const Value minus_mantissa = MantissaWith(divisor, PowerBits(0) | kSignBit);
  const Value inverse = QuickReciprocal(minus_mantissa);
  Value gap = Bits(PowerOf(a)) - Bits(PowerOf(b));
  Value rest = MantissaWith(dividend, PowerBits(0));
  for (int32_t done = 0; done < 2 * kBias; done += kStride) {
    const Value shift = Minimum(gap, kStride << kFractionBits);
    gap = gap - shift;
    rest = rest * FromBits(shift + PowerBits(0));
    rest = Fma(Cast(NearestInteger(rest * inverse), DType::kFloat32), minus_mantissa, rest);
  }
  rest = Where(rest < 0, rest - minus_mantissa, rest) * PowerOf(b);
  const Value defined = (dividend < kInfinity) & (divisor > 0);
  return Where(defined, Where(dividend < divisor, a, CopySign(rest, a)), kNan);
}

// Integers

// Shape arithmetic divides constants, and should not leave hundreds of nodes behind.
Value DivideOnHost(Value a, Value b) {
  const Shape shape = CommonShape(a.shape(), b.shape());
  std::vector<int64_t> quotients = Integers(Broadcast(a, shape));
  std::ranges::transform(quotients, Integers(Broadcast(b, shape)), quotients.begin(),
                         [is_signed = IsSigned(a.dtype())](int64_t n, int64_t d) -> int64_t {
                           if (d == 0) return 0;
                           if (!is_signed) return static_cast<uint64_t>(n) / d;
                           return d == -1 ? -static_cast<uint64_t>(n) : n / d;
                         });
  return Cast(Constant(a.graph(), Tensor::Of(shape, quotients)), a.dtype());
}

// For positive divisors: a fixed-point product is within one of the quotient, and its remainder tells which
// way.
std::optional<Value> DivideByConstantIntegers(Value a, Value b) {
  std::vector<int32_t> multipliers;
  for (const int64_t divisor : Integers(b)) {
    if (divisor < 1 || divisor > 1 << 30) return std::nullopt;
    multipliers.push_back(std::min<int64_t>(((int64_t{1} << 31) + (divisor / 2)) / divisor, INT32_MAX));
  }
  const Value multiplier = Constant(a.graph(), Tensor::Of(b.shape(), multipliers));
  const Value rough = Apply(graph::ElementwiseOp::kRescale, {a, multiplier, 0});
  // What is left must be in [0, b), or in (-b, 0] for a negative dividend.
  const Value rest = Fma(rough, -b, a) + Where(a < 0, b - 1, 0);
  return rough + Widen(rest >= b) - Widen(rest < 0);
}

// A bit at a time, for magnitudes of up to `bits` bits.
Value LongDivision(Value a, Value b, int64_t bits) {
  const DType magnitudes = SizeOf(a.dtype()) == 8 ? DType::kUint64
                           : bits == 32           ? DType::kUint32
                                                  : DType::kInt32;
  const Value divisor = Bitcast(Abs(b), magnitudes);
  Value rest = Bitcast(Abs(a), magnitudes);
  Value quotient = Full(a.graph(), {magnitudes, {}}, 0);
  while (bits-- > 0) {
    const Value fits = divisor <= (rest >> bits);
    rest = Where(fits, rest - (divisor << bits), rest);
    quotient = quotient + quotient + Cast(fits, magnitudes);
  }
  quotient = Where(Equal(b, 0), 0, Bitcast(quotient, a.dtype()));
  return IsSigned(a.dtype()) ? Where((a ^ b) < 0, -quotient, quotient) : quotient;
}

Value Quotient(const Lanes& lanes) {
  const Value a = lanes[0];
  const Value b = lanes[1];
  const bool floats = IsFloat(lanes.dtype);
  std::optional<Value> quick;
  if (b.IsConstant()) {
    if (floats) {
      quick = DivideByConstantFloats(a, b);
    } else if (a.IsConstant()) {
      quick = DivideOnHost(a, b);
    } else if (a.dtype() == DType::kInt32) {
      quick = DivideByConstantIntegers(a, b);
    }
  }
  if (quick) return *quick;
  return floats ? DivideFloats(a, b) : LongDivision(a, b, 8 * SizeOf(lanes.dtype));
}

Value Rest(const Lanes& lanes) {
  return IsFloat(lanes.dtype) ? FloatRemainder(lanes[0], lanes[1]) : lanes[0] - (Quotient(lanes) * lanes[1]);
}

// Whether a quotient that went toward zero, and left `rest`, went up.
Value WentUp(Value rest, Value divisor) {
  return ((rest < 0) & (divisor > 0)) | ((rest > 0) & (divisor < 0));
}

}  // namespace

Value Reciprocal(Value x) {
  return InFloat32(x, [](Value wide) {
    const Value minus_mantissa = MantissaWith(wide, PowerBits(1) | kSignBit);
    const Value rough = QuickReciprocal(minus_mantissa);
    return Fma(Fma(minus_mantissa, rough, 1), rough, rough) * PassNan(TwoOverPowerOf(wide), wide);
  });
}

Value operator/(Operand a, Operand b) {
  const Lanes lanes({a, b});
  if (const std::optional<Value> variance = VarianceUnder(lanes[0], lanes[1]))
    return lanes[0] * Rsqrt(*variance);
  return lanes.Narrow(Quotient(lanes));
}

Value FloorDivide(Operand a, Operand b) {
  const Lanes lanes({a, b});
  const Value quotient = Quotient(lanes);
  if (!IsSigned(lanes.dtype)) return lanes.Narrow(Floor(quotient));
  return lanes.Narrow(quotient - Cast(WentUp(lanes[0] - (quotient * lanes[1]), lanes[1]), quotient.dtype()));
}

Value Remainder(Operand a, Operand b) {
  const Lanes lanes({a, b});
  return lanes.Narrow(Rest(lanes));
}

Value Modulo(Operand a, Operand b) {
  const Lanes lanes({a, b});
  const Value rest = Rest(lanes);
  const Value wrapped = Where(WentUp(rest, lanes[1]), rest + lanes[1], rest);
  return lanes.Narrow(IsFloat(lanes.dtype) ? CopySign(wrapped, lanes[1]) : wrapped);
}

}  // namespace vtpu::ops
