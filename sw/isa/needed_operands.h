// The operands that an instruction depends on, with the values that it needs in them.
#pragma once

#include <vector>

#include "sw/isa/instruction.h"

namespace vtpu::isa {

struct OperandValue {
  int number = 0;
  Value value;
};

// As `member.min()`, but the MXU's zero points are signed or not as their element is.
int64_t LeastValue(const Member& member);

// The reverse of FromOperands(), and empty for anything but a loop nest. Operands that cannot change what the
// instruction does are left out. Throws InputError if one of the others does not fit.
std::vector<OperandValue> NeededOperands(const Operation& operation);

}  // namespace vtpu::isa
