#pragma once

#include "sw/isa/assembler.h"
#include "sw/isa/disassembler.h"
#include "sw/isa/program_file.h"
#include "sw/support/error.h"
#include "tests/fuzz/target.h"

namespace vtpu::fuzz {

// A program that one reader accepts is the same to the other.
inline void RequireRoundTrips(const isa::Program& program) {
  try {
    const Bytes file = SerializeProgram(program);
    const std::string text = Disassemble(isa::ParseProgram(file));
    Require(SerializeProgram(Assemble(text, "listing", program.chip)) == file,
            "a listing gives the same bytes");
  } catch (const InputError& error) {
    throw std::logic_error(error.what());
  }
}

}  // namespace vtpu::fuzz
