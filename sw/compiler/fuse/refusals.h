// Finds the nodes that a chip cannot run.
#pragma once

#include "sw/compiler/fuse/sources.h"
#include "sw/isa/chip_config.h"

namespace vtpu::compiler {

// Throws one InputError that lists them all, by layer.
void RefuseUnsupported(const Sources& sources, const isa::ChipConfig& chip);

}  // namespace vtpu::compiler
