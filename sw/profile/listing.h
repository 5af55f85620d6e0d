#pragma once

#include <cstdint>
#include <functional>
#include <span>

#include "sw/isa/instruction.h"

namespace vtpu::profile {

// Visits each instruction with its last word, which is how the chip names it.
void ForEachInstruction(std::span<const uint64_t> words,
                        const std::function<void(uint32_t word, const isa::Instruction&)>& visit);

}  // namespace vtpu::profile
