// Makes a long kernel's instructions repeat, so that the sequencer can loop over them.
#pragma once

#include "sw/compiler/plan/tiling.h"

namespace vtpu::compiler {

// Sets the period, unless there are few tiles. Rings give up slots until they go round a whole number
// of times in it.
void ChoosePeriod(const Chain& chain, const isa::ChipConfig& chip, Tilings& tilings);

}  // namespace vtpu::compiler
