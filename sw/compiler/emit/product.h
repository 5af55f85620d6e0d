// The instructions for a tile of a product.
#pragma once

#include "sw/compiler/emit/tile.h"

namespace vtpu::compiler {

// Adds the tile's share to the sums, which take AccumulatorRows() from `first_row` on.
void EmitSums(const Tile& tile, int64_t first_row, Instructions& out);

// Drains the complete sums through the epilogue.
void EmitActivation(const Tile& tile, int64_t first_row, Instructions& out);

}  // namespace vtpu::compiler
