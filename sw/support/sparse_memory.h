#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>
#include <unordered_map>

namespace vtpu {

// A store of 2^64 bytes that are zero until written. Only written pages take the host's memory.
class SparseMemory {
 public:
  void Read(uint64_t address, std::span<std::byte> bytes) const;
  void Write(uint64_t address, std::span<const std::byte> bytes);

 private:
  static constexpr uint64_t kPageBytes = 1 << 16;

  std::unordered_map<uint64_t, std::array<std::byte, kPageBytes>> pages_;
};

}  // namespace vtpu
