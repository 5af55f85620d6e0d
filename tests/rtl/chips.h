// The verilated chips that the RTL's tests run on.
#pragma once

#include <string>
#include <vector>

#include "sim/platform.h"
#include "sw/driver/device.h"

namespace vtpu {

// The presets in this build, and the chip of odd.toml.
std::vector<std::string> RtlChips();

Device OpenRtl(const std::string& chip, const sim::PlatformOptions& options = {});

}  // namespace vtpu
