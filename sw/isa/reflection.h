// What the types that are generated from isa.toml use to describe themselves.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace vtpu::isa {

// What a record's or a unit's `Visit` passes beside each member.
struct Member {
  std::string_view name;
  int position;  // The bit offset in a record; the first operand number in a unit.
  int bits;      // Of each operand, if it takes several.
  bool is_signed;

  constexpr int64_t min() const { return is_signed ? -(int64_t{1} << (bits - 1)) : 0; }
  constexpr int64_t max() const { return min() + (int64_t{1} << bits) - 1; }
};

template <typename T>
concept Record = requires(const T& record) { T::Unpack(record.Pack()); };

// The names of an enumeration's values, in order.
template <typename Enum>
inline constexpr std::array<std::string_view, 0> kNames = {};

// A field can hold more numbers than its enumeration has values.
template <typename Enum>
constexpr bool IsDefined(Enum value) {
  return static_cast<size_t>(value) < kNames<Enum>.size();
}

template <typename Enum>
constexpr std::string_view Name(Enum value) {
  return IsDefined(value) ? kNames<Enum>[static_cast<size_t>(value)] : "undefined";
}

template <typename Enum>
constexpr std::optional<Enum> FromName(std::string_view name) {
  for (size_t i = 0; i < kNames<Enum>.size(); ++i) {
    if (kNames<Enum>[i] == name) return static_cast<Enum>(i);
  }
  return std::nullopt;
}

constexpr uint32_t LowBits(auto value, int bits) { return static_cast<uint32_t>(value) & ~0U >> (32 - bits); }

template <typename T>
constexpr T FromLowBits(uint64_t value, int bits, bool is_signed) {
  const uint32_t sign = is_signed ? 1U << (bits - 1) : 0;
  return static_cast<T>((LowBits(value, bits) ^ sign) - sign);
}

}  // namespace vtpu::isa
