// A program to assembly text.
#pragma once

#include <span>
#include <string>

#include "sw/isa/instruction.h"
#include "sw/isa/program.h"

namespace vtpu::isa {

// Assemble() turns the text into an equal program.
std::string Disassemble(const Program& program);

// One instruction, without a final newline. A vector instruction takes a line for each step.
std::string ToString(const Instruction& instruction);

// The instruction that has this word, as Disassemble() gives it. Empty if the program has no such word.
std::string InstructionText(std::span<const uint64_t> words, size_t word);

}  // namespace vtpu::isa
