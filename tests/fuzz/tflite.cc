#include "sw/import/tflite.h"

#include <bit>
#include <cmath>
#include <cstring>

#include "tests/fuzz/models.h"

namespace vtpu::fuzz {

void Read(std::span<const std::byte> input) { ImportAndCompile(input, ImportTflite); }

// A FlatBuffer's numbers are aligned, and any change of length breaks its offsets. The small words are mostly
// sizes, axes, options and indices.
bool Mutate(Bytes& input, std::mt19937& random) {
  if (input.size() < sizeof(int32_t)) return false;
  const bool wants_small = random() % 4 != 0;
  std::byte* place = nullptr;
  for (int tries = 0; tries < 20; ++tries) {
    place = &input[random() % (input.size() / sizeof(int32_t)) * sizeof(int32_t)];
    int32_t old = 0;
    std::memcpy(&old, place, sizeof(old));
    if (!wants_small || (old >= -4 && old <= 40)) break;
  }
  auto word = static_cast<int32_t>(AwkwardNumber(random));
  if (!wants_small && random() % 2 == 0)
    word = std::bit_cast<int32_t>(std::ldexp(1.0F, static_cast<int>(random() % 280) - 150));
  std::memcpy(place, &word, sizeof(word));
  return true;
}

}  // namespace vtpu::fuzz
