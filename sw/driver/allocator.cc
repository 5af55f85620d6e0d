#include "sw/driver/allocator.h"

#include <algorithm>

#include "sw/isa/definition.h"
#include "sw/support/error.h"

namespace vtpu {

uint32_t Allocator::Allocate(uint64_t bytes) {
  constexpr uint64_t kPage = isa::kPageBytes;
  // An empty buffer takes a page too, so that it has an address of its own.
  const uint64_t pages = (std::max<uint64_t>(bytes, 1) - 1) / kPage + 1;
  uint64_t address = 0;
  for (const auto& [begin, end] : ends_) {
    if ((begin - address) / kPage >= pages) break;
    address = end;
  }
  if ((memory_bytes_ - address) / kPage < pages) {
    throw InputError("device memory has no room for {} bytes; it holds {} in all", bytes, memory_bytes_);
  }
  ends_[address] = address + pages * kPage;
  return address;
}

}  // namespace vtpu
