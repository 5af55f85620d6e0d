// What an emitter is given for one tile.
#pragma once

#include <vector>

#include "sw/compiler/emit/nest.h"
#include "sw/isa/chip_config.h"
#include "sw/isa/instruction.h"

namespace vtpu::compiler {

using Instructions = std::vector<isa::Instruction>;

struct Tile {
  const Kernel& kernel;
  const isa::ChipConfig& chip;
  Box loops;
  std::vector<Window> windows;  // For each of Kernel::operands().
};

}  // namespace vtpu::compiler
