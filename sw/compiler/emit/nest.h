// Builds an instruction's loops from a kernel's.
#pragma once

#include <optional>
#include <vector>

#include "sw/compiler/kernel.h"
#include "sw/isa/operand.h"

namespace vtpu::compiler {

// A box of loop indices, or of an operand's elements.
struct Box {
  Shape first;
  Shape counts;

  auto operator<=>(const Box&) const = default;
};

// `blocks` blocks of `width` steps each, from step `first` on.
struct Piece {
  int64_t first = 0;
  int64_t width = 1;
  int64_t blocks = 1;
};

// The whole blocks of `width` among `count` steps from `first`, and then the rest as a narrower one.
std::vector<Piece> Cut(int64_t first, int64_t count, int64_t width);

// Passes where 0 <= position < limit.
struct Bound {
  AffineIndex position;
  int64_t limit = 0;
};

// An operand as it lies in the buffer for one tile, in terms of the kernel's loops.
struct Window {
  isa::Element element = {};
  AffineIndex address;
  std::optional<Bound> lanes;
  std::vector<Bound> rows;
};

// One loop of an instruction. Each of its steps moves these loops of the kernel.
struct Level {
  int64_t count = 1;
  std::vector<graph::Term> moves;
};

// An emitter can add loops of its own after the kernel's. An index that is too short to name them ignores
// them.
struct Nest {
  Shape origin;               // The loop indices of the first iteration.
  std::vector<Level> levels;  // Innermost first.

  // Leaves out a level that would run once.
  void Add(int64_t count, std::vector<graph::Term> moves);

  // Nests of at most `depth` levels that do the same, in order.
  std::vector<Nest> Unroll(size_t depth) const;

  isa::Counts counts() const;
  isa::Cursor Walk(const AffineIndex& index) const;
  isa::Guard Walk(const Bound& bound) const;

  // Sets the guards of an instruction that reads through `window`.
  void Guard(const Window& window, auto& instruction) const {
    if (window.lanes) instruction.columns = Walk(*window.lanes);
    if (!window.rows.empty()) instruction.guard0 = Walk(window.rows[0]);
    if (window.rows.size() > 1) instruction.guard1 = Walk(window.rows[1]);
  }

  // Bit d is set if level d, from `first` on, moves a reduction loop.
  int32_t ReduceMask(const Kernel& kernel, size_t first) const;
  // Whether an earlier nest has begun the same reduction.
  bool Continues(const Kernel& kernel) const;
};

}  // namespace vtpu::compiler
