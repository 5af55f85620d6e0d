// The parts of a loop nest. docs/isa.md gives their meaning.
#pragma once

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>

#include "sw/isa/definition.h"

namespace vtpu::isa {

// Throws InputError unless `number` fits 32 bits, as a signed or an unsigned number.
int32_t To32Bits(int64_t number);

// A scalar register plus an offset. r0 is zero, so a plain integer is a Value too.
struct Value {
  int32_t offset = 0;
  int32_t reg = 0;

  constexpr Value() = default;
  constexpr Value(int32_t number) : offset(number) {}
  Value(std::integral auto number) : offset(To32Bits(number)) {}

  static Value Register(int reg, int64_t offset = 0) {
    Value value = offset;
    value.reg = reg;
    return value;
  }
  static constexpr Value Float(float number) { return std::bit_cast<int32_t>(number); }

  bool operator==(const Value&) const = default;
};

// How often each loop runs, innermost first. Those that are not given run once: `.counts = {4, 2}`.
struct Counts : std::array<int32_t, kMaxLoops> {
  Counts() { fill(1); }
  template <std::integral... Count>
    requires(sizeof...(Count) <= kMaxLoops)
  Counts(Count... counts) : Counts() {
    int loop = 0;
    (((*this)[loop++] = To32Bits(counts)), ...);
  }
};

using Strides = std::array<int32_t, kMaxLoops>;

struct Cursor {
  Value base;
  Strides strides = {};

  bool operator==(const Cursor&) const = default;
};

struct Guard {
  Value base;
  Strides strides = {};
  Value limit = -1;

  // True if the limit is known to be negative, which a register's is not.
  bool off() const { return limit.reg == 0 && limit.offset < 0; }
  bool operator==(const Guard&) const = default;
};

template <typename T>
concept Moving = std::same_as<T, Cursor> || std::same_as<T, Guard>;

// A field that takes several operands.
template <typename T>
concept Array = requires(T array) { array.size(); };

constexpr bool IsFloat(Element element) { return element == Element::kBf16 || element == Element::kFloat32; }

// Bytes that one element takes in the buffer.
constexpr int SizeOf(Element element) {
  switch (element) {
    case Element::kInt8:
    case Element::kUint8:
      return 1;
    case Element::kInt16:
    case Element::kUint16:
    case Element::kBf16:
      return 2;
    case Element::kInt32:
    case Element::kFloat32:
      return 4;
    case Element::kIndex:
      break;
  }
  return 0;
}

}  // namespace vtpu::isa
