// The instructions for a tile on the transposer.
#pragma once

#include "sw/compiler/emit/tile.h"

namespace vtpu::compiler {

void Emit(const Transposition& turn, const Tile& tile, Instructions& out);

}  // namespace vtpu::compiler
