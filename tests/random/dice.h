// Random choices and random data. No distribution of the standard library is used, as they differ between its
// makers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <random>
#include <vector>

#include "sw/isa/definition.h"

namespace vtpu::random_programs {

// What data is meant as. Random bytes make poor floating-point numbers: nearly all their sums overflow.
enum class Flavor : uint8_t { kBytes, kWords, kBf16, kFloat32 };
inline constexpr int kFlavors = 4;

Flavor FlavorOf(isa::Element element);

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed), usual_floats_(NewFloatStyle()) {}
  // The usual style of floats stays.
  void Reseed(uint64_t seed) { engine_.seed(seed); }

  int32_t Bits() { return static_cast<int32_t>(engine_()); }
  // Both ends are included.
  int32_t Between(int64_t low, int64_t high) {
    return static_cast<int32_t>(low + engine_() % (high - low + 1));
  }
  int32_t Below(int64_t end) { return Between(0, end - 1); }
  bool OneIn(int chances) { return Below(chances) == 0; }

  template <typename T>
  T Of(std::initializer_list<T> choices) {
    return choices.begin()[Below(std::ssize(choices))];
  }
  template <typename T>
  T Of(const std::vector<T>& choices) {
    return choices[Below(std::ssize(choices))];
  }

  // From 1 to `most`: every order of magnitude alike, and often `most`.
  int32_t Size(int64_t most);
  // From 1 to `most`: half of the time `most`.
  int32_t Width(int most) { return OneIn(2) ? most : Between(1, most); }
  // The numbers below `count`.
  std::vector<int> Shuffled(int count);

  // These favor the values at which arithmetic goes wrong.
  int32_t Integer(int bits = 32);
  int32_t Number(bool floating) { return floating ? Float(usual_floats_) : Integer(); }
  std::vector<std::byte> Data(Flavor flavor, int64_t bytes);

  // Operands `a`, `b` and `c` that chance would hardly ever bring together: nearly equal, nearly cancelling,
  // or with a product at an end of the range.
  std::array<int32_t, 3> RelatedOperands(bool floating);

  // Any but `index`.
  isa::Element Element(bool floating);

 private:
  struct FloatStyle {
    int exponent;
    int spread;
    int fraction_bits;
    int special_one_in;
  };

  FloatStyle NewFloatStyle();
  int32_t Float(const FloatStyle& style);

  std::mt19937_64 engine_;
  FloatStyle usual_floats_;  // So that the two operands of a product are often alike.
};

}  // namespace vtpu::random_programs
