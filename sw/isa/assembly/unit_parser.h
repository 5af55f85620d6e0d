// Reads the instructions that go to the units' queues.
#pragma once

#include <optional>
#include <string_view>

#include "sw/isa/assembly/expression.h"
#include "sw/isa/assembly/tokens.h"
#include "sw/isa/instruction.h"

namespace vtpu::isa::assembly {

// Reads what follows `mnemonic`, if that is `sync` or a unit's name.
std::optional<Instruction> ReadUnitInstruction(std::string_view mnemonic, Tokens& tokens,
                                               Expressions& expressions);

}  // namespace vtpu::isa::assembly
