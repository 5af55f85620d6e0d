// Models and tensors from files. Every failure is an InputError that names the file.
#pragma once

#include <filesystem>
#include <optional>

#include "sw/graph/graph.h"
#include "sw/isa/program.h"
#include "sw/tensor/npy.h"

namespace vtpu {

// Compiles a .tflite model for `chip`, assembles a .s or .asm file, or reads a .vtpu file. The last two can
// name a chip of their own, which they keep.
isa::Program LoadProgram(const std::filesystem::path& path, const isa::ChipConfig& chip);

// Nothing for a kind of file that holds no graph, such as a program.
std::optional<graph::Graph> LoadGraph(const std::filesystem::path& path);

// Reads a .npy file.
Tensor LoadTensor(const std::filesystem::path& path, WideTypes wide = WideTypes::kRefuse);

}  // namespace vtpu
