// Turns a graph into a program for one chip. docs/compiler.md describes the passes.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sw/graph/graph.h"
#include "sw/isa/chip_config.h"
#include "sw/isa/program.h"

namespace vtpu {

// How many bits of a product's float32 factors count: BF16's 8, or all 24 for six times the work.
enum class Precision : uint8_t { kDefault, kHighest };

struct CompileOptions {
  std::string front_end = "graph";  // Recorded in the program, such as "tflite".
  bool fuse = true;                 // Without it, each node is computed and stored on its own.
  Precision precision = Precision::kDefault;
  // For a graph with collectives: their pod, and the number of the chip that will run the program.
  isa::PodShape pod;
  int position = 0;
};

// The nodes that an output depends on and this chip cannot run, each with the reason.
std::map<graph::NodeId, std::string_view> FindUnsupported(const graph::Graph& graph,
                                                          const isa::ChipConfig& chip);

// The program's inputs, outputs and layers are the graph's, in the same order. The same arguments give the
// same bytes. Throws one InputError that lists every node which this chip cannot run.
isa::Program Compile(const graph::Graph& graph, const isa::ChipConfig& chip,
                     const CompileOptions& options = {});

// The program for each position in `options.pod`.
std::vector<isa::Program> CompileForPod(const graph::Graph& graph, const isa::ChipConfig& chip,
                                        const CompileOptions& options);

}  // namespace vtpu
