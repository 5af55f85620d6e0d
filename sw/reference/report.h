// The two ways in which the ISA model finds a program wrong.
#pragma once

#include <cstdint>
#include <string>

#include "sw/isa/definition.h"
#include "sw/isa/footprint.h"

namespace vtpu::reference {

struct Fault {
  isa::Fault cause = isa::Fault::kNone;
  isa::Unit unit = isa::Unit::kSequencer;
  uint32_t word = 0;
  std::string reason;   // The broken rule and the values, which the chip's registers cannot tell.
  isa::Link link = {};  // Of a link's fault.
};

struct Access {
  isa::Unit unit = isa::Unit::kSequencer;
  uint32_t word = 0;
  bool writes = false;

  bool operator==(const Access&) const = default;
};

// Two accesses that nothing orders. Both can be one instruction's.
struct Race {
  isa::Space space = isa::Space::kBuffer;
  uint64_t address = 0;  // A buffer address, an accumulator row or an offset in the window.
  Access first;
  Access second;
};

std::string ToString(const Fault& fault);
std::string ToString(const Race& race);

}  // namespace vtpu::reference
