// How a mapped kernel's loops lie on its unit. The cost model and the emitters must agree on this.
#pragma once

#include <span>
#include <vector>

#include "sw/compiler/kernel.h"
#include "sw/isa/chip_config.h"

namespace vtpu::compiler {

inline constexpr int64_t kMaxCount = int64_t{1} << isa::kCountBits;

// How many steps of the loop the unit takes at once: its lanes, or 1.
int64_t Width(const Kernel& kernel, const isa::ChipConfig& chip, Loop loop);

// The unit that does most of the kernel's work.
isa::Unit UnitOf(const Kernel& kernel);

// Whether the loop gives a product new rows for the same weights.
bool IsRowLoop(const Kernel& kernel, Loop loop);

// How many steps of `tap` move the operand as one step of `position` does, or 0 if no number does.
int64_t Slide(const Operand& rows, Loop position, Loop tap);

// A filter's stream has this many positions for `outputs` results of `taps` taps.
int64_t StreamPositions(const Product& product, int64_t outputs, int64_t taps);

// The rows of the stream that the window of a filter with a band spans.
int64_t BandTaps(const Kernel& kernel);

// The accumulator rows that a product's tile with these loop counts takes.
int64_t AccumulatorRows(const Kernel& kernel, const isa::ChipConfig& chip, const Shape& counts);

// The inputs that a product's epilogue reads.
std::span<const Operand> Arrays(const Kernel& kernel);

// The lanes that the activation stage can use on a product's output.
int64_t ActivationLanes(const Kernel& kernel, const isa::ChipConfig& chip);

// Whether the loop moves through the arrays of a product's epilogue.
bool ChangesChannel(const Kernel& kernel, Loop loop);

// The parallel loop that fills the vector unit's slots, in a tile with these loop counts.
Loop SlotLoop(const Kernel& kernel, const isa::ChipConfig& chip, const Shape& counts);

// Whether a block of a piped operand holds only part of this axis.
bool CutsBlocks(const Kernel& kernel, const Operand& operand, size_t axis);

// How many entries of an axis a tile with these loop counts can reach.
int64_t Extent(const Operand& operand, size_t axis, const Shape& counts);

}  // namespace vtpu::compiler
