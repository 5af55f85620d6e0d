// Seeded products and model runs.
#pragma once

#include "sw/bench/workloads.h"

namespace vtpu::bench {

// `rows` x `side` times `side` x `side`, of kInt8 or kBf16. Every element of the result must be exact.
Problem ProductProblem(DType dtype, int64_t rows, int64_t side);

// The outputs must be those of the graph's evaluator, or have a cosine similarity of 0.999 with them if the
// graph multiplies floats.
Problem GraphProblem(graph::Graph graph);

// Likewise for a batch of one, with 128 along any other open axis.
Problem ModelProblem(const std::filesystem::path& file, const isa::ChipConfig& chip);

}  // namespace vtpu::bench
