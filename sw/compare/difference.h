// The first thing that the RTL and the ISA model do not both do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sw/isa/footprint.h"
#include "sw/isa/program.h"

namespace vtpu::compare {

struct Place {
  isa::Space space = isa::Space::kBuffer;
  uint32_t address = 0;  // Of a byte: in the buffer, in the accumulators, or in the window.

  bool operator==(const Place&) const = default;
};

// What one side does at the difference.
struct Side {
  std::string action;
  std::optional<Place> place;    // If it is a write.
  std::vector<std::byte> bytes;  // From `place` on.
};

struct Difference {
  enum class Kind : uint8_t {
    kValue,  // Both write the same place.
    kWrite,  // A write is missing, or goes elsewhere, or is one too many.
    kOrder,  // The instructions or their marks are not the same.
    kFault,  // On one side only.
    kRace,
  };

  Kind kind = Kind::kValue;
  int64_t sample = 0;  // How many programs had run before.
  uint64_t cycle = 0;
  isa::Unit unit = isa::Unit::kSequencer;
  uint32_t word = 0;
  Side rtl;
  Side model;
  std::string race;  // One that the model finds if it runs on, and that may be the cause.
};

// Several lines for a person to read, each with its newline.
std::string Describe(const Difference& difference, const isa::Program& program);

}  // namespace vtpu::compare
