// Prepares the constants that kernels read.
#pragma once

#include <vector>

#include "sw/compiler/kernel.h"

namespace vtpu::compiler {

// A copy of an operand with one axis for each loop that it follows, in which padding and repeats are written
// out.
struct Rearrangement {
  Operand source;  // In terms of the copy's axes.
  Operand result;  // Stands in for the operand, once it has a value.
};

// The copy's last axes are the loops of `last`, whether the operand follows them or not.
Rearrangement Rearrange(const Operand& operand, const Shape& loops, const std::vector<Loop>& last);

// Makes that copy of a constant on the host.
void LayOut(Plan& plan, const Kernel& kernel, Operand& constant, const std::vector<Loop>& last);

// Lays out each constant operand with the loop of its lanes last.
void LayOutConstants(Plan& plan);

// Adds the kernels that fill the vector unit's table, each as early as the unit has work to do.
void DefineTables(Plan& plan);

}  // namespace vtpu::compiler
