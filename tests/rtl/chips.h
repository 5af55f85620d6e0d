// The verilated chips that the RTL's tests run on.
#pragma once

#include <string>
#include <vector>

#include "sim/platform.h"
#include "sw/driver/device.h"

namespace vtpu {

// All that the program is linked with.
std::vector<std::string> RtlChips();

// Its links are looped, and unkind if its buses are.
Device OpenRtl(const std::string& chip, const sim::PlatformOptions& options = {});

// Empties the links, as a host does after a fault, and enables them.
void RestartLinks(Device& device);

}  // namespace vtpu
