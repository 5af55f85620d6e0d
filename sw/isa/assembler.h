// Assembly text to a program. docs/assembly.md describes the language.
#pragma once

#include <string_view>

#include "sw/isa/program.h"

namespace vtpu::isa {

// The program is for `chip`, unless the text has a `.chip` line. Errors are InputErrors that name `file_name`
// and the line.
Program Assemble(std::string_view text, std::string_view file_name, const ChipConfig& chip);

}  // namespace vtpu::isa
