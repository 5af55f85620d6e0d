// Joins a target to libFuzzer.
#include <cstring>

#include "sw/support/error.h"
#include "tests/fuzz/target.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  try {
    vtpu::fuzz::Read(std::as_bytes(std::span(data, size)));
  } catch (const vtpu::Error&) {  // NOLINT(bugprone-empty-catch): most inputs deserve a refusal.
  }
  return 0;
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::mt19937 random(seed);
  const auto bytes = std::as_bytes(std::span(data, size));
  vtpu::fuzz::Bytes input(bytes.begin(), bytes.end());
  // Some changes must damage the format itself.
  if (random() % 5 == 0 || !vtpu::fuzz::Mutate(input, random) || input.empty() || input.size() > most) {
    return LLVMFuzzerMutate(data, size, most);
  }
  std::memcpy(data, input.data(), input.size());
  return input.size();
}
