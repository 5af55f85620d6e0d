// Seeded choices that are the same with every standard library.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <random>

namespace vtpu::isa {

class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  uint64_t Bits() { return engine_(); }
  int Between(int low, int high) { return low + static_cast<int>(Bits() % (high - low + 1)); }
  bool OneIn(int chances) { return Bits() % chances == 0; }

  template <typename T>
  T Pick(std::initializer_list<T> choices) {
    return choices.begin()[Bits() % choices.size()];
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace vtpu::isa
