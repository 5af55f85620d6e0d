#include "sw/tensor/npy.h"

#include <algorithm>
#include <string>

#include "tests/fuzz/target.h"

namespace vtpu::fuzz {

void Read(std::span<const std::byte> input) {
  const Tensor tensor = DecodeNpy(input);
  Require(DecodeNpy(EncodeNpy(tensor)) == tensor, "an array is the same once it is written and read");
}

// Adds an axis, and mends the header's length.
bool Mutate(Bytes& input, std::mt19937& random) {
  constexpr ptrdiff_t kLengthAt = 8;
  const auto open = std::ranges::find(input, std::byte{'('});
  if (random() % 4 != 0 || open == input.end() || open - input.begin() <= kLengthAt + 1) return false;
  const std::string axis = std::to_string(AwkwardNumber(random)) + ",";
  const auto bytes = std::as_bytes(std::span(axis));
  input.insert(open + 1, bytes.begin(), bytes.end());
  const size_t length =
      static_cast<size_t>(input[kLengthAt]) + (static_cast<size_t>(input[kLengthAt + 1]) << 8) + axis.size();
  input[kLengthAt] = static_cast<std::byte>(length);
  input[kLengthAt + 1] = static_cast<std::byte>(length >> 8);
  return true;
}

}  // namespace vtpu::fuzz
