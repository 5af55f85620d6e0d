// The .vtpu file. Equal programs give equal bytes.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <vector>

#include "sw/isa/program.h"

namespace vtpu::isa {

std::vector<std::byte> SerializeProgram(const Program& program);

// Both throw InputError for a foreign, truncated or damaged file. What they return has passed Validate().
Program ParseProgram(std::span<const std::byte> bytes);
Program ReadProgram(const std::filesystem::path& path);

}  // namespace vtpu::isa
