// The chip's arithmetic (docs/isa.md) in terms of the host's. Floating-point numbers travel as their bits.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "sw/isa/definition.h"
#include "sw/tensor/bf16.h"

namespace vtpu::reference {

// ---- Integers ----

// x / 2^count for a count from 0 to 32, rounded to nearest with ties away from zero.
constexpr int32_t RoundShift(int32_t x, int count) {
  const int64_t half = (int64_t{1} << count) / 2;
  return static_cast<int32_t>(x < 0 ? -((half - x) >> count) : (half + x) >> count);
}

// Only the low six bits of `exponent` count, as a signed number.
constexpr int32_t Rescale(int32_t x, int32_t multiplier, int32_t exponent) {
  const int e = (exponent << 26) >> 26;
  const int64_t product = int64_t{x << std::max(e, 0)} * multiplier;
  const int64_t high = std::min<int64_t>((product + (1 << 30)) >> 31, std::numeric_limits<int32_t>::max());
  return RoundShift(static_cast<int32_t>(high), std::max(-e, 0));
}

// Unlike std::clamp, this is defined when `low` is above `high`.
constexpr int32_t Clamp(int32_t x, int32_t low, int32_t high) { return std::min(std::max(x, low), high); }

// ---- Floating point ----

inline constexpr uint32_t kSignBit = 0x8000'0000;
inline constexpr uint32_t kInfinity = 0x7f80'0000;
inline constexpr uint32_t kNan = 0x7fc0'0000;

constexpr bool IsNan(uint32_t bits) { return (bits & ~kSignBit) > kInfinity; }

// The value that an operand counts as: a subnormal is zero of its sign.
constexpr float AsFloat(uint32_t bits) {
  return std::bit_cast<float>((bits & kInfinity) == 0 ? bits & kSignBit : bits);
}

// The bits that a result is given: a subnormal is zero of its sign, and there is one NaN.
constexpr uint32_t AsBits(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  return IsNan(bits) ? kNan : std::bit_cast<uint32_t>(AsFloat(bits));
}

constexpr uint32_t FloatAdd(uint32_t a, uint32_t b) { return AsBits(AsFloat(a) + AsFloat(b)); }

inline uint32_t FloatMultiplyAdd(uint32_t a, uint32_t b, uint32_t c) {
  constexpr float kLeastNormal = std::numeric_limits<float>::min();
  float x = AsFloat(a);
  float y = AsFloat(b);
  const float result = std::fma(x, y, AsFloat(c));
  if (std::abs(result) != kLeastNormal) return AsBits(result);
  // The host may have rounded up to here from the coarser grid of subnormals. At twice the size it rounds
  // to all 24 bits. Doubling the lesser factor cannot overflow.
  if (std::abs(x) > std::abs(y)) std::swap(x, y);
  const bool too_small = std::abs(std::fma(2 * x, y, 2 * AsFloat(c))) < 2 * kLeastNormal;
  return AsBits(too_small ? std::copysign(0.0F, result) : result);
}

// Adding -0 changes nothing, not even the sign of a zero.
inline uint32_t FloatMultiply(uint32_t a, uint32_t b) { return FloatMultiplyAdd(a, b, kSignBit); }

inline uint32_t FloatMin(uint32_t a, uint32_t b) {
  if (IsNan(a) || IsNan(b)) return kNan;
  const float x = AsFloat(a);
  const float y = AsFloat(b);
  return AsBits(x < y || (x == y && std::signbit(x)) ? x : y);
}

inline uint32_t FloatMax(uint32_t a, uint32_t b) {
  return AsBits(-AsFloat(FloatMin(a ^ kSignBit, b ^ kSignBit)));
}

// Toward zero. It saturates, and NaN gives 0.
inline int32_t FloatToInt(float value) {
  using Limits = std::numeric_limits<int32_t>;
  return std::isnan(value) ? 0
                           : static_cast<int32_t>(std::clamp<double>(value, Limits::min(), Limits::max()));
}

constexpr uint16_t RoundToBf16(uint32_t bits) {
  return IsNan(bits) ? kNan >> 16 : ToBf16(AsFloat(bits)).bits;
}

constexpr uint32_t WidenBf16(uint16_t bits) { return uint32_t{bits} << 16; }

// One cell of the MXU: an FP32 sum plus the product of two BF16 numbers.
inline uint32_t AddBf16Product(uint32_t sum, uint16_t x, uint16_t w) {
  return FloatAdd(sum, FloatMultiply(WidenBf16(x), WidenBf16(w)));
}

// ---- The vector unit ----

// One lane's result. `swap` and `lookup` take theirs from outside the lane, so for them this is `a`.
inline uint32_t VectorLane(isa::VectorOp op, uint32_t a, uint32_t b, uint32_t c) {
  using enum isa::VectorOp;
  const auto signed_a = static_cast<int32_t>(a);
  const auto signed_b = static_cast<int32_t>(b);
  // clang-format off
  switch (op) {
    case kMove: case kSwap: case kLookup: case kDefine: break;
    case kAdd: return a + b;
    case kSub: return a - b;
    case kMul: return a * b;
    case kMadd: return a * b + c;
    case kMin: return std::min(signed_a, signed_b);
    case kMax: return std::max(signed_a, signed_b);
    case kAnd: return a & b;
    case kOr: return a | b;
    case kXor: return a ^ b;
    case kShl: return a << (b & 31);
    case kShr: return a >> (b & 31);
    case kSra: return signed_a >> (b & 31);
    case kClz: return std::countl_zero(a);
    case kEq: return a == b;
    case kLt: return signed_a < signed_b;
    case kLe: return signed_a <= signed_b;
    case kLtu: return a < b;
    case kSelect: return a != 0 ? b : c;
    case kRescale: return Rescale(signed_a, signed_b, static_cast<int32_t>(c));
    case kRoundShift: return RoundShift(signed_a, signed_b & 31);
    case kFadd: return FloatAdd(a, b);
    case kFsub: return FloatAdd(a, b ^ kSignBit);
    case kFmul: return FloatMultiply(a, b);
    case kFma: return FloatMultiplyAdd(a, b, c);
    case kFmin: return FloatMin(a, b);
    case kFmax: return FloatMax(a, b);
    case kFeq: return AsFloat(a) == AsFloat(b);
    case kFlt: return AsFloat(a) < AsFloat(b);
    case kFle: return AsFloat(a) <= AsFloat(b);
    case kToFloat: return AsBits(static_cast<float>(signed_a));
    case kToInt: return FloatToInt(AsFloat(a));
    case kRoundToInt: return FloatToInt(std::rint(AsFloat(a)));
    case kRoundToBf16: return WidenBf16(RoundToBf16(a));
  }
  // clang-format on
  return a;
}

}  // namespace vtpu::reference
