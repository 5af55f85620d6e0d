// The .vtpu file.
#include <zlib.h>

#include <cstring>

#include "tests/fuzz/round_trips.h"

namespace vtpu::fuzz {
namespace {

constexpr size_t kLengthAt = 16, kHeaderBytes = 24, kChecksumBytes = 4;

// With the length and the checksum that the body needs, so that changes to it reach its reader.
Bytes Sealed(std::span<const std::byte> input) {
  Bytes file(input.begin(), input.end());
  const uint64_t body_bytes = file.size() - kHeaderBytes - kChecksumBytes;
  std::memcpy(&file[kLengthAt], &body_bytes, sizeof(body_bytes));
  const uint32_t checksum =
      crc32_z(0, reinterpret_cast<const Bytef*>(file.data()), kHeaderBytes + body_bytes);
  std::memcpy(&file[kHeaderBytes + body_bytes], &checksum, kChecksumBytes);
  return file;
}

}  // namespace

void Read(std::span<const std::byte> input) {
  isa::Program program;
  try {
    program = isa::ParseProgram(input);
  } catch (const InputError&) {
    if (input.size() < kHeaderBytes + kChecksumBytes) throw;
    program = isa::ParseProgram(Sealed(input));
  }
  RequireRoundTrips(program);
}

// Any change of length breaks the lists that follow, so this works in place.
bool Mutate(Bytes& input, std::mt19937& random) {
  const int64_t number = AwkwardNumber(random);
  const size_t width = size_t{1} << random() % 4;
  if (input.size() <= width || random() % 2 == 0) return false;
  std::memcpy(&input[random() % (input.size() - width)], &number, width);
  return true;
}

}  // namespace vtpu::fuzz
