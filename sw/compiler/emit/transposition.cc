#include "sw/compiler/emit/transposition.h"

#include "sw/compiler/plan/geometry.h"

namespace vtpu::compiler {

void Emit(const Transposition& turn, const Tile& tile, Instructions& out) {
  const Window& source = tile.windows.front();
  const Window& target = tile.windows.back();
  const auto pieces = [&](Loop loop) {
    return Cut(tile.loops.first[loop], tile.loops.counts[loop], Width(tile.kernel, tile.chip, loop));
  };
  for (const Piece& rows : pieces(turn.target_lane)) {
    for (const Piece& columns : pieces(turn.source_lane)) {
      Nest nest = {tile.loops.first};
      for (Loop loop = nest.origin.size(); loop-- > 0;) {
        const Piece piece = loop == turn.target_lane   ? rows
                            : loop == turn.source_lane ? columns
                                                       : Piece{nest.origin[loop], 1, tile.loops.counts[loop]};
        nest.origin[loop] = piece.first;
        nest.Add(piece.blocks, {{loop, piece.width}});
      }
      for (const Nest& part : nest.Unroll(isa::Transpose::kLoops)) {
        out.push_back({isa::Transpose{.counts = part.counts(),
                                      .source = part.Walk(source.address),
                                      .target = part.Walk(target.address),
                                      .element = source.element,
                                      .rows = static_cast<int32_t>(rows.width),
                                      .columns = static_cast<int32_t>(columns.width),
                                      .source_pitch = source.address.coefficients[turn.target_lane],
                                      .target_pitch = target.address.coefficients[turn.source_lane]}});
      }
    }
  }
}

}  // namespace vtpu::compiler
