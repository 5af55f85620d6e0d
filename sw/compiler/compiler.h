// Turns a graph into a program for one chip. docs/compiler.md describes the passes.
#pragma once

#include <string>

#include "sw/graph/graph.h"
#include "sw/isa/chip_config.h"
#include "sw/isa/program.h"

namespace vtpu {

struct CompileOptions {
  std::string front_end = "graph";  // Recorded in the program, such as "tflite".
  bool fuse = true;                 // Without it, each node is computed and stored on its own.
};

// The program's inputs, outputs and layers are the graph's, in the same order. The same arguments give the
// same bytes. Throws one InputError that lists every node which this chip cannot run.
isa::Program Compile(const graph::Graph& graph, const isa::ChipConfig& chip,
                     const CompileOptions& options = {});

}  // namespace vtpu
