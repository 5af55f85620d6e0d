// Brings each kernel's loops into the form that the later passes expect.
#pragma once

#include "sw/compiler/kernel.h"

namespace vtpu::compiler {

// Drops loops that run once, joins neighbours that walk every operand as one loop would, and puts kNoLoop
// first. Joining is what packs a convolution's tap columns and channels into the same lanes.
//
// An operand that is padded on more axes than a unit has guards is first copied with some of its padding.
void SimplifyLoops(Plan& plan);

}  // namespace vtpu::compiler
