// The description of one chip. isa.toml lists the parameters, and rtl/presets gives them values.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "sw/isa/definition.h"
#include "sw/isa/parameters.h"

namespace vtpu::isa {

// What the `parameters` registers hold.
using ParameterWords = std::array<uint32_t, registers::kParametersCount>;

struct ChipConfig : ChipParameters {
  std::string name;  // Takes no part in comparisons.

  // The chip is named after the first preset that equals it, or else "custom".
  static ChipConfig FromWords(const ParameterWords& words);
  ParameterWords ToWords() const;

  // Bit u is set if the chip has unit u.
  int32_t units() const;
  bool Has(Unit unit) const { return (units() >> static_cast<int>(unit) & 1) != 0; }
  int parcel_bytes() const { return kParcelFlits * link_bytes; }
  // Positions and limits lie from `-greatest_position() - 1` to this.
  int32_t greatest_position() const { return INT32_MAX >> (32 - position_bits); }
};

// Throws InputError, with the names that there are, for any other.
ChipConfig Preset(std::string_view name);

std::vector<std::string> PresetNames();

}  // namespace vtpu::isa
