// Splits kernels into tiles that fit the buffer and the accumulators.
#pragma once

#include <functional>
#include <vector>

#include "sw/compiler/plan/placement.h"

namespace vtpu::compiler {

// The part of the buffer that an operand from device memory moves through. Each slot holds what one tile
// touches, and the oldest is reused first. A resident operand has no slots. The ring of a piped value holds
// blocks, and belongs to the operand that writes it.
struct Ring {
  int64_t slots = 0;
  int64_t slot_bytes = 0;
  bool whole = false;    // The operand is small, and its one slot holds what all tiles touch.
  int64_t copies = 0;    // How often a slot is filled.
  int64_t kept = 1;      // How many tiles must stay for that, until they are visited again.
  size_t kept_over = 0;  // The depth in the order of the loop that visits them again.
};

// Some steps of one loop, after which the same slots come round again.
struct Period {
  size_t depth = 0;  // The loop's, in the order.
  int64_t steps = 0;
};

struct Tiling {
  Shape counts;             // Of a tile's loops. The last tile along a loop can be smaller.
  std::vector<Loop> order;  // In which tiles are visited, outermost first. Reductions are innermost.
  std::vector<Ring> rings;  // For each of Kernel::operands().
};

// A tiling for each kernel of a chain. Along shared loops a tile is a block, and those loops are outermost.
struct Tilings {
  std::vector<Tiling> kernels;
  double cycles = 0;  // Estimated.
  std::optional<Period> period;

  int64_t bytes() const;
};

using Places = std::function<Place(ValueId)>;

// The tilings with the fewest estimated cycles that the search finds within `budget` bytes of buffer. None if
// not even the smallest fit.
std::optional<Tilings> ChooseTilings(const Plan& plan, const Places& places, const Chain& chain,
                                     const isa::ChipConfig& chip, int64_t budget);

}  // namespace vtpu::compiler
