// Turns words back into whole instructions.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sw/isa/instruction.h"

namespace vtpu::isa {

// Encode() turns the result into exactly `words`, whatever they are: those that it would not have written
// come back as RawWord. Operands that an instruction does not read have their defaults, and a label's id is
// the number of its word.
std::vector<Instruction> Decode(std::span<const uint64_t> words);

}  // namespace vtpu::isa
