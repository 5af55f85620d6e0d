// The instructions for a tile on the vector unit.
#pragma once

#include "sw/compiler/emit/tile.h"

namespace vtpu::compiler {

// A tile that continues a reduction finds the result so far in its output.
void Emit(const VectorProgram& program, const Tile& tile, Instructions& out);

void Emit(const TableDefinition& table, const Tile& tile, Instructions& out);

}  // namespace vtpu::compiler
