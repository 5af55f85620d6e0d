// A program to assembly text.
#pragma once

#include <string>

#include "sw/isa/instruction.h"
#include "sw/isa/program.h"

namespace vtpu::isa {

// Assemble() turns the text into an equal program.
std::string Disassemble(const Program& program);

// One instruction, without a final newline. A vector instruction takes a line for each step.
std::string ToString(const Instruction& instruction);

}  // namespace vtpu::isa
