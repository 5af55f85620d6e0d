#include "tests/rtl/chips.h"

#include "Vtpu_odd.h"
#include "sim/chip/built_presets.h"
#include "sim/chip/verilated_chip.h"

namespace vtpu {

std::vector<std::string> RtlChips() {
  std::vector<std::string> chips = {"odd"};
  for (const auto& [name, maker] : sim::BuiltPresets()) chips.emplace_back(name);
  return chips;
}

Device OpenRtl(const std::string& chip, const sim::PlatformOptions& options) {
  if (chip != "odd") return Device(sim::OpenPlatform(chip, options));
  return Device(sim::OpenPlatform(sim::VerilatedChip<Vtpu_odd>::Make(options.state_seed), options));
}

}  // namespace vtpu
