// Rows of elements in the buffer, as rows of 32-bit lanes. `lanes` is always indexed from lane 0.
#pragma once

#include <cstdint>
#include <cstring>

#include "sw/reference/loops.h"
#include "sw/reference/storage.h"

namespace vtpu::reference {

static_assert(std::endian::native == std::endian::little, "elements are copied as the host holds them");

// Sets each active lane to `convert(element)`.
template <typename T, typename Lane>
void ReadRow(Port& port, uint32_t address, Lanes active, Lane* lanes, auto convert) {
  if (active.empty()) return;
  const std::byte* bytes =
      port.ReadBuffer(address + active.begin * sizeof(T), active.count() * sizeof(T)).data();
  for (int i = 0; i < active.count(); ++i) {
    T element;
    std::memcpy(&element, bytes + i * sizeof(T), sizeof(T));
    lanes[active.begin + i] = static_cast<Lane>(convert(element));
  }
}

// Writes the low bytes of the active lanes.
template <typename T>
void WriteRow(Port& port, uint32_t address, Lanes active, const uint32_t* lanes) {
  if (active.empty()) return;
  std::byte* bytes = port.WriteBuffer(address + active.begin * sizeof(T), active.count() * sizeof(T)).data();
  for (int i = 0; i < active.count(); ++i)
    std::memcpy(bytes + i * sizeof(T), &lanes[active.begin + i], sizeof(T));
}

inline void WriteRow(Port& port, isa::Element element, uint32_t address, Lanes active,
                     const uint32_t* lanes) {
  if (SizeOf(element) == 1) WriteRow<uint8_t>(port, address, active, lanes);
  if (SizeOf(element) == 2) WriteRow<uint16_t>(port, address, active, lanes);
  if (SizeOf(element) == 4) WriteRow<uint32_t>(port, address, active, lanes);
}

}  // namespace vtpu::reference
