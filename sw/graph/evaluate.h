// Computes a graph on the host, to fold constants and to check the compiler. No run of a model uses it.
//
// Elementwise results are the chip's, bit for bit. Floating-point sums are taken in float32 in loop order,
// and float32 factors keep all their bits, so those match the chip's only within rounding.
#pragma once

#include <span>
#include <vector>

#include "sw/graph/graph.h"

namespace vtpu::graph {

// The values of the graph's outputs. `inputs` are in the order of graph.inputs().
std::vector<Tensor> Evaluate(const Graph& graph, std::span<const Tensor> inputs);

// The same on every chip of a pod, from each one's inputs. It holds all values at once, so it is for small
// graphs.
std::vector<std::vector<Tensor>> EvaluateOnPod(const Graph& graph,
                                               std::span<const std::vector<Tensor>> inputs);

// The value of any one node. Only what it depends on is computed, so a node that depends on constants alone
// needs no inputs.
Tensor EvaluateNode(const Graph& graph, NodeId id, std::span<const Tensor> inputs = {});

// Likewise for several, which share the work that they have in common.
std::vector<Tensor> EvaluateNodes(const Graph& graph, std::span<const NodeId> wanted,
                                  std::span<const Tensor> inputs = {});

// The value of a constant node, for one who builds the graph and asks again and again, as in a loop. Small
// values are kept, and the limit on steps is for all calls together.
Tensor Fold(Graph& graph, NodeId id);

}  // namespace vtpu::graph
