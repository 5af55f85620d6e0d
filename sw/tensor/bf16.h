// Brain floating point: the upper half of a float32.
#pragma once

#include <bit>
#include <cstdint>

namespace vtpu {

struct Bf16 {
  uint16_t bits = 0;

  bool operator==(const Bf16&) const = default;
};

// Rounds to nearest, ties to even. A subnormal becomes a zero of its sign, and a NaN stays a NaN.
constexpr Bf16 ToBf16(float value) {
  const auto bits = std::bit_cast<uint32_t>(value);
  const uint32_t magnitude = bits & 0x7fff'ffffU;
  const auto upper = static_cast<uint16_t>(bits >> 16);
  // The quiet bit keeps a NaN whose payload is all in the lower half from turning into an infinity.
  if (magnitude > 0x7f80'0000U) return {static_cast<uint16_t>(upper | 0x0040U)};
  if (magnitude < 0x0080'0000U) return {static_cast<uint16_t>(upper & 0x8000U)};
  return {static_cast<uint16_t>((bits + 0x7fffU + (upper & 1U)) >> 16)};
}

// Exact, except that a subnormal becomes a zero of its sign.
constexpr float ToFloat(Bf16 value) {
  const bool subnormal = (value.bits & 0x7f80U) == 0;
  const uint32_t upper = subnormal ? value.bits & 0x8000U : value.bits;
  return std::bit_cast<float>(upper << 16);
}

}  // namespace vtpu
