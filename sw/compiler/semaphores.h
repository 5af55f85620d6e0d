// Derives the waits and signals that let the units run at once.
#pragma once

#include <cstddef>
#include <map>
#include <vector>

#include "sw/isa/footprint.h"
#include "sw/isa/instruction.h"

namespace vtpu {

// Sets waits and signals so that the chip gives the result of running `instructions` one after another.
//
// They have no branches, waits or signals yet, and a `weights` instruction comes before the `matrix`
// instructions that take its tiles. Marks stay as they are. A few `sync` instructions may be added.
// Throws InputError if an instruction depends on a `weights` instruction whose tiles are taken only after it.
//
// `declared` replaces the footprints of some instructions, by index. It must have those with an address in
// a register.
void AddSemaphores(std::vector<isa::Instruction>& instructions,
                   const std::map<size_t, isa::Footprint>& declared = {});

}  // namespace vtpu
