// A unit's operands by number, as `set` words leave them, and the instruction that they make.
#pragma once

#include <array>
#include <cstdint>

#include "sw/isa/instruction.h"

namespace vtpu::isa {

inline constexpr int kOperands = 256;

// Holds counts less one, and steps in place of strides.
using OperandFile = std::array<Value, kOperands>;

// The width of an operand in bits, or 0 if the unit has none of that number.
int OperandBits(Unit unit, int number);

// What a `run` word makes `unit`, which is not the sequencer, do. Bits beyond an operand's width are dropped,
// and so are registers where the instruction has no Value to hold one.
Operation FromOperands(Unit unit, const OperandFile& operands);

}  // namespace vtpu::isa
