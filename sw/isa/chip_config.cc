#include "sw/isa/chip_config.h"

#include <fmt/format.h>

#include "sw/isa/instruction.h"
#include "sw/isa/presets.h"
#include "sw/support/error.h"

namespace vtpu::isa {

ChipConfig ChipConfig::FromWords(const ParameterWords& words) {
  ChipParameters chip;
  Visit(chip, [&]<typename T>(Member member, T& value) { value = static_cast<T>(words[member.position]); });
  for (const auto& [preset, parameters] : kPresets) {
    if (parameters == chip) return {chip, std::string(preset)};
  }
  return {chip, "custom"};
}

ParameterWords ChipConfig::ToWords() const {
  ParameterWords words;
  Visit(*this, [&](Member member, auto value) { words[member.position] = value; });
  return words;
}

int32_t ChipConfig::units() const {
  return ((1 << kUnits) - 1) & ~(transposer ? 0 : Bit(Unit::kTranspose)) &
         ~(link_bytes > 0 ? 0 : Bit(Unit::kSend) | Bit(Unit::kReceive));
}

ChipConfig Preset(std::string_view name) {
  for (const auto& [preset, parameters] : kPresets) {
    if (preset == name) return {parameters, std::string(preset)};
  }
  throw InputError("there is no chip called '{}'; the presets are {}", name, fmt::join(PresetNames(), ", "));
}

std::vector<std::string> PresetNames() {
  std::vector<std::string> names;
  for (const auto& [preset, parameters] : kPresets) names.emplace_back(preset);
  return names;
}

}  // namespace vtpu::isa
