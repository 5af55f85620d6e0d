// Reads TensorFlow Lite models. The graph computes the same bytes as TensorFlow Lite's reference kernels.
#pragma once

#include <cstddef>
#include <span>

#include "sw/graph/graph.h"

namespace vtpu {

// Each of the model's operators becomes one layer. Throws InputError for a file that is damaged or
// inconsistent, or with a list of all the operators that cannot run. The caller adds the file's name.
graph::Graph ImportTflite(std::span<const std::byte> file);

}  // namespace vtpu
