// The simulated system: a chip, its memory and a host, in a SystemC kernel of their own.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "sim/chip/bus_options.h"
#include "sim/chip/pins.h"
#include "sim/hbm/memory_description.h"
#include "sw/driver/transport.h"

namespace vtpu::sim {

struct PlatformOptions {
  MemoryDescription memory;
  BusOptions bus;
  // Starts the chip's registers and RAMs with random contents, in place of zeros.
  std::optional<uint32_t> state_seed;
  Watchers watchers;
};

// Throws InputError if the preset's RTL is not in this build.
std::unique_ptr<Transport> OpenPlatform(std::string_view preset, const PlatformOptions& options = {});

// The same around any chip, which has taken `state_seed` into account itself.
std::unique_ptr<Transport> OpenPlatform(std::unique_ptr<ClockedChip> chip, const PlatformOptions& options);

}  // namespace vtpu::sim
