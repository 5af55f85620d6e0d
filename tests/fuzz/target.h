// What each fuzz target defines. libfuzzer.cc gives it random inputs, and replay_test.cc the ones that are
// kept.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
#include <stdexcept>
#include <vector>

namespace vtpu::fuzz {

using Bytes = std::vector<std::byte>;

// May throw a vtpu::Error. Any other exception is a fault.
void Read(std::span<const std::byte> input);

// Changes an input in a way that suits its format, or returns false to leave that to libFuzzer.
bool Mutate(Bytes& input, std::mt19937& random);

inline void Require(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

// Mostly small, and otherwise at the edge of some type's range.
inline int64_t AwkwardNumber(std::mt19937& random) {
  if (random() % 4 != 0) return static_cast<int64_t>(random() % 12) - 3;
  const uint64_t near_a_power =
      (uint64_t{1} << std::array{8, 16, 20, 24, 30, 31, 32, 48, 62, 63}[random() % 10]) - (random() % 2);
  return static_cast<int64_t>(random() % 3 == 0 ? -near_a_power : near_a_power);
}

}  // namespace vtpu::fuzz
