#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "sim/chip/pins.h"

namespace vtpu::sim {

// Registers and RAMs start at zero, or with a seed at random.
using ChipMaker = std::unique_ptr<ClockedChip> (*)(std::optional<uint32_t> state_seed);

// The presets whose RTL is in this program. A program chooses them by what it links: vtpu_preset_NAME for
// one, or vtpu_presets for all in the CMake list VTPU_PRESETS.
inline std::map<std::string_view, ChipMaker>& BuiltPresets() {
  static std::map<std::string_view, ChipMaker> presets;
  return presets;
}

}  // namespace vtpu::sim
