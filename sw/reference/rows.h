// Rows of elements in the buffer, as rows of 32-bit lanes. `lanes` is always indexed from lane 0.
#pragma once

#include <cstdint>

#include "sw/reference/loops.h"
#include "sw/reference/storage.h"

namespace vtpu::reference {

static_assert(std::endian::native == std::endian::little, "elements are copied as the host holds them");

// A row may start at any byte.
template <typename T>
struct [[gnu::packed, gnu::may_alias]] Unaligned {
  T element;
};

// Calls `each` with 0 to `count` - 1. Whole blocks go first, since a loop of known length is vectorized
// without any set-up, which would cost more than a short row does.
inline void ForLanes(int count, const auto& each) {
  constexpr int kBlock = kBlockLanes;
  int first = 0;
  for (; first + kBlock <= count; first += kBlock) {
#pragma omp simd
    for (int i = 0; i < kBlock; ++i) each(first + i);
  }
  for (; first < count; ++first) each(first);
}

// Sets each active lane to `convert(element)`.
template <typename T, typename Lane>
void ReadRow(Port& port, uint32_t address, Lanes active, Lane* lanes, auto convert) {
  if (active.empty()) return;
  const std::byte* bytes =
      port.ReadBuffer(address + active.begin * sizeof(T), active.count() * sizeof(T)).data();
  ForLanes(active.count(), [&](int i) {
    const T element =
        reinterpret_cast<const Unaligned<T>*>(bytes)[i].element;  // No reference may bind to it.
    lanes[active.begin + i] = static_cast<Lane>(convert(element));
  });
}

// Writes the low bytes of the active lanes.
template <typename T>
void WriteRow(Port& port, uint32_t address, Lanes active, const uint32_t* lanes) {
  if (active.empty()) return;
  std::byte* bytes = port.WriteBuffer(address + active.begin * sizeof(T), active.count() * sizeof(T)).data();
  ForLanes(active.count(),
           [&](int i) { reinterpret_cast<Unaligned<T>*>(bytes)[i].element = lanes[active.begin + i]; });
}

inline void WriteRow(Port& port, isa::Element element, uint32_t address, Lanes active,
                     const uint32_t* lanes) {
  if (SizeOf(element) == 1) WriteRow<uint8_t>(port, address, active, lanes);
  if (SizeOf(element) == 2) WriteRow<uint16_t>(port, address, active, lanes);
  if (SizeOf(element) == 4) WriteRow<uint32_t>(port, address, active, lanes);
}

}  // namespace vtpu::reference
