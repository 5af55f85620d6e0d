// What each primitive means, as code for the host.
#pragma once

#include <span>

#include "sw/graph/node.h"

namespace vtpu::graph {

// The value of any node but an Input or a Collective, from the values of its operands.
Tensor Compute(const Node& node, std::span<const Tensor> operands);

// The value of a Collective on one member of its group, from each member's operand.
Tensor ComputeCollective(const Node& node, int member, std::span<const Tensor> operands);

}  // namespace vtpu::graph
