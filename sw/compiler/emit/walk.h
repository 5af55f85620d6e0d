// A kernel's way through its tiles.
#pragma once

#include "sw/compiler/emit/nest.h"
#include "sw/compiler/plan/tiling.h"

namespace vtpu::compiler {

class Walk {
 public:
  Walk(const Kernel& kernel, const Tiling& tiling);

  Box tile() const { return TileAt(visited_); }
  void Advance() { ++visited_; }

  // Whether the tile is the last along the order's loops from `depth` on.
  bool Ends(size_t depth) const { return (visited_ + 1) % spans_[depth] == 0; }
  bool EndsReduction() const { return Ends(kernel_.parallel); }
  bool Begins(const Period& period) const;

  // An input's kept tiles are all replaced in one pass, whose loads would outlast its work. So they come in
  // at half that rate, from the pass before. This is the later tile whose turn has come.
  std::optional<Box> TileToLoadEarly(size_t input) const;

 private:
  Box TileAt(int64_t visit) const;

  const Kernel& kernel_;
  const Tiling& tiling_;
  Shape spans_;  // The tiles that the order's loops make, from each depth on. The last is 1.
  int64_t visited_ = 0;
};

}  // namespace vtpu::compiler
