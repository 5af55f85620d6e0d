#include "tests/rtl/chips.h"

#include "sim/chip/built_presets.h"
#include "tests/rtl/looped_chip.h"

namespace vtpu {

std::vector<std::string> RtlChips() {
  std::vector<std::string> chips;
  for (const auto& [name, maker] : sim::BuiltPresets()) chips.emplace_back(name);
  return chips;
}

Device OpenRtl(const std::string& chip, const sim::PlatformOptions& options) {
  auto looped = std::make_unique<LoopedChip>(sim::MakerOf(chip)(options.state_seed), options.bus.delay_seed);
  Device device(sim::OpenPlatform(std::move(looped), options));
  RestartLinks(device);
  return device;
}

void RestartLinks(Device& device) {
  constexpr int kRoundTripCycles = (2 * LoopedChip::kLongestLatency) + 32;
  device.transport().WriteRegister(isa::registers::kLinks, 0);
  device.transport().Advance(kRoundTripCycles);
  const isa::LinkSettings settings = {.enabled = 0b1111, .timeout = kRoundTripCycles, .patience = 32};
  device.transport().WriteRegister(isa::registers::kLinks, settings.Pack());
}

}  // namespace vtpu
