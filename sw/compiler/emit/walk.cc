#include "sw/compiler/emit/walk.h"

#include <algorithm>

namespace vtpu::compiler {

Walk::Walk(const Kernel& kernel, const Tiling& tiling)
    : kernel_(kernel), tiling_(tiling), spans_(tiling.order.size() + 1, 1) {
  for (size_t depth = tiling.order.size(); depth-- > 0;) {
    const Loop loop = tiling.order[depth];
    spans_[depth] = spans_[depth + 1] * CeilDiv(kernel.loops[loop], tiling.counts[loop]);
  }
}

Box Walk::TileAt(int64_t visit) const {
  Box tile = {tiling_.counts, tiling_.counts};
  for (size_t depth = 0; const Loop loop : tiling_.order) {
    tile.first[loop] *= visit % spans_[depth] / spans_[depth + 1];
    tile.counts[loop] = std::min(tile.counts[loop], kernel_.loops[loop] - tile.first[loop]);
    ++depth;
  }
  return tile;
}

bool Walk::Begins(const Period& period) const {
  return visited_ % spans_[period.depth] % (spans_[period.depth + 1] * period.steps) == 0;
}

std::optional<Box> Walk::TileToLoadEarly(size_t input) const {
  const Ring& ring = tiling_.rings[input];
  if (ring.kept == 1) return std::nullopt;
  const int64_t pass = spans_[ring.kept_over + 1];
  const int64_t since = (visited_ + pass) % spans_[ring.kept_over];  // The last pass began.
  const int64_t visit = visited_ + pass - since + (since / 2);
  if (since % 2 == 0 || since >= 2 * pass || visit < spans_[ring.kept_over] || visit >= spans_[0])
    return std::nullopt;
  return TileAt(visit);
}

}  // namespace vtpu::compiler
