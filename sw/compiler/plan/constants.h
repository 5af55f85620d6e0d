// Prepares the constants of mapped kernels.
#pragma once

#include "sw/compiler/kernel.h"

namespace vtpu::compiler {

// Gives each constant operand a value of its own, with one axis for each loop that it follows and the loop of
// its lanes last. Padding and repeats are written out.
void LayOutConstants(Plan& plan);

// Adds the kernels that fill the vector unit's table, each as early as the unit has work to do.
void DefineTables(Plan& plan);

}  // namespace vtpu::compiler
