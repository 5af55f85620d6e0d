// The instructions for a tile on the vector unit.
#pragma once

#include "sw/compiler/emit/tile.h"

namespace vtpu::compiler {

// A tile that continues a reduction finds the result so far in its output.
void Emit(const VectorProgram& program, const Tile& tile, Instructions& out);

// Runs a program of two 32-bit inputs on the runs of `bytes` at `target` and `term`, and replaces the first.
Instructions CombineRuns(VectorProgram program, const isa::ChipConfig& chip, int64_t target, int64_t term,
                         int64_t bytes);

void Emit(const TableDefinition& table, const Tile& tile, Instructions& out);

}  // namespace vtpu::compiler
