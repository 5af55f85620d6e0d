#pragma once

#include <cstddef>
#include <string_view>

#include "sw/isa/program.h"

namespace vtpu::cli {

// The layer with this name, or else the only one whose name ends so or contains it. A name may begin with the
// dots that shorten it in a table, and NAME#2 is the second of several. Throws InputError if there is not
// exactly one.
size_t FindLayer(const isa::Program& program, std::string_view name);

}  // namespace vtpu::cli
