#include "sw/support/sparse_memory.h"

#include <algorithm>
#include <cstring>

namespace vtpu {

void SparseMemory::Read(uint64_t address, std::span<std::byte> bytes) const {
  while (!bytes.empty()) {
    const uint64_t offset = address % kPageBytes;
    const size_t count = std::min<size_t>(bytes.size(), kPageBytes - offset);
    if (const auto page = pages_.find(address / kPageBytes); page != pages_.end()) {
      std::memcpy(bytes.data(), &page->second[offset], count);
    } else {
      std::memset(bytes.data(), 0, count);
    }
    address += count;
    bytes = bytes.subspan(count);
  }
}

void SparseMemory::Write(uint64_t address, std::span<const std::byte> bytes) {
  while (!bytes.empty()) {
    const uint64_t offset = address % kPageBytes;
    const size_t count = std::min<size_t>(bytes.size(), kPageBytes - offset);
    std::memcpy(&pages_[address / kPageBytes][offset], bytes.data(), count);
    address += count;
    bytes = bytes.subspan(count);
  }
}

}  // namespace vtpu
