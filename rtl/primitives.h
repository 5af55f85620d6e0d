// Equivalents of a few of Verilator's runtime functions, in forms that the C++ compiler can vectorize.
// The verilated chips are compiled with this file in front.
#pragma once

#include <verilated.h>

#include <bit>
#include <cstring>
#include <type_traits>

namespace vtpu::primitives {

static_assert(std::endian::native == std::endian::little, "wide values are addressed by the byte");

// A wide value as an array. Unlike a pointer, it tells the compiler which other signals it cannot overlap.
template <typename Lane, size_t kWords>
struct [[gnu::may_alias]] Lanes {
  Lane at[kWords * sizeof(EData) / sizeof(Lane)];
  Lane end[0];  // A struct's last array is taken to have any length.
};

template <int kBits>
using LaneOf = std::conditional_t<kBits == 8, uint8_t, std::conditional_t<kBits == 16, uint16_t, uint32_t>>;

inline IData SignExtend(int bits, IData value) {
  // Narrow numbers stay in narrow SIMD lanes.
  if (bits <= 16) return static_cast<int16_t>(static_cast<int16_t>(value << (16 - bits)) >> (16 - bits));
  return static_cast<int32_t>(value << (32 - bits)) >> (32 - bits);
}

inline IData MultiplySigned(int bits, IData left, IData right) {
  return SignExtend(bits, left) * SignExtend(bits, right);
}

// A loop vectorizes only if g++ sees that the shift here undoes the one that made `low` from its counter.
// For that the two distances must have the same type, and Verilator's is unsigned.
template <int kTotalBits, int kBits, size_t kWords>
void Insert(IData low, VlWide<kWords>& wide, IData value) {
  if (kBits == 8 * sizeof(LaneOf<kBits>) && low % kBits == 0 && kTotalBits % kBits == 0) {
    reinterpret_cast<Lanes<LaneOf<kBits>, kWords>&>(wide)
        .at[low >> unsigned{std::countr_zero<unsigned>(kBits)}] = value;
  } else {
    VL_ASSIGNSEL_WI(kTotalBits, kBits, low, wide, value);
  }
}

template <int kTotalBits, size_t kWords>
IData Extract(const VlWide<kWords>& wide, IData low, IData bits) {
  if (low % bits == 0 && low + bits <= kTotalBits) {
    if (bits == 8) return reinterpret_cast<const Lanes<uint8_t, kWords>&>(wide).at[low >> 3U];
    if (bits == 16) return reinterpret_cast<const Lanes<uint16_t, kWords>&>(wide).at[low >> 4U];
    if (bits == 32) return wide[low >> 5U];
  }
  return VL_SEL_IWII(kTotalBits, wide, low, bits);
}

template <int kBits, int kTotalBits>
WDataOutP ExtractWide(WDataOutP result, WDataInP wide, IData low, IData bits) {
  if (kBits % VL_EDATASIZE != 0 || low % 8 != 0 || low + kBits > kTotalBits) {
    return VL_SEL_WWII(kBits, kTotalBits, result, wide, low, bits);
  }
  std::memcpy(result, reinterpret_cast<const char*>(wide) + low / 8, kBits / 8);
  return result;
}

}  // namespace vtpu::primitives

#define VL_EXTENDS_II(result_bits, bits, ...) vtpu::primitives::SignExtend(bits, __VA_ARGS__)
#define VL_MULS_III vtpu::primitives::MultiplySigned
#define VL_ASSIGNSEL_WI(total_bits, bits, ...) vtpu::primitives::Insert<total_bits, bits>(__VA_ARGS__)
#define VL_SEL_IWII(total_bits, ...) vtpu::primitives::Extract<total_bits>(__VA_ARGS__)
#define VL_SEL_WWII(bits, total_bits, ...) vtpu::primitives::ExtractWide<bits, total_bits>(__VA_ARGS__)
#define VL_COUNTONES_I std::popcount<IData>
