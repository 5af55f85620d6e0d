#include "sw/graph/evaluate.h"

#include <algorithm>
#include <map>
#include <optional>

#include "sw/graph/compute.h"
#include "sw/support/error.h"
#include "sw/support/limits.h"

namespace vtpu::graph {
namespace {

Tensor InputValue(const Graph& graph, NodeId id, std::span<const Tensor> inputs) {
  if (inputs.size() != graph.inputs().size()) {
    throw InputError("the graph takes {} inputs, got {}", graph.inputs().size(), inputs.size());
  }
  const auto port = std::ranges::find(graph.inputs(), id, &Port::node);
  const Tensor& value = inputs[port - graph.inputs().begin()];
  if (value.type() != graph.type(id)) {
    throw InputError("the input '{}' must be {}, got {}", port->name, ToString(graph.type(id)),
                     ToString(value.type()));
  }
  return value;
}

struct Needed {
  size_t uses = 0;
  std::optional<Tensor> value;
};

// A broadcast takes no room in a file or a graph, but it does once it is computed.
void RequireFoldable(const Graph& graph, const std::map<NodeId, Needed>& needed) {
  int64_t stored = 0;
  for (const auto& [id, each] : needed) {
    if (graph.node(id).As<Constant>() != nullptr) stored += graph.type(id).num_elements();
  }
  int64_t steps = 0;
  for (const auto& [id, each] : needed) {
    const Node& node = graph.node(id);
    if (!graph.IsConstant(id) || node.As<Constant>() != nullptr || node.As<Reshape>() != nullptr) continue;
    if (node.type.num_elements() > limits::FoldedElements(stored)) {
      throw InputError("a constant of {} is computed from {} stored elements, and the limit is {} elements",
                       ToString(node.type), stored, limits::FoldedElements(stored));
    }
    steps += std::max(NumElements(Loops(node)), node.type.num_elements());
    if (steps > limits::FoldingSteps(stored)) {
      throw InputError(
          "the constants that are computed from {} stored elements are past the limit of {} steps", stored,
          limits::FoldingSteps(stored));
    }
  }
}

}  // namespace

std::vector<Tensor> EvaluateNodes(const Graph& graph, std::span<const NodeId> wanted,
                                  std::span<const Tensor> inputs) {
  // Only the nodes that are needed are visited, and each value is freed after its last use.
  std::map<NodeId, Needed> needed;
  for (const NodeId id : wanted) ++needed[id].uses;
  for (auto each = needed.end(); each != needed.begin();) {
    for (const NodeId operand : graph.node((--each)->first).operands) ++needed[operand].uses;
  }
  RequireFoldable(graph, needed);

  const auto take = [&](std::span<const NodeId> ids) {
    std::vector<Tensor> taken;
    for (const NodeId id : ids) {
      Needed& each = needed.at(id);
      taken.push_back(*each.value);
      if (--each.uses == 0) each.value.reset();
    }
    return taken;
  };
  for (auto& [id, each] : needed) {
    const Node& node = graph.node(id);
    each.value =
        node.As<Input>() != nullptr ? InputValue(graph, id, inputs) : Compute(node, take(node.operands));
  }
  return take(wanted);
}

std::vector<Tensor> Evaluate(const Graph& graph, std::span<const Tensor> inputs) {
  std::vector<NodeId> outputs(graph.outputs().size());
  std::ranges::transform(graph.outputs(), outputs.begin(), &Port::node);
  return EvaluateNodes(graph, outputs, inputs);
}

std::vector<std::vector<Tensor>> EvaluateOnPod(const Graph& graph,
                                               std::span<const std::vector<Tensor>> inputs) {
  std::vector<std::vector<Tensor>> values(inputs.size());  // By chip and node.
  const auto compute = [&](NodeId id, int chip) {
    const Node& node = graph.node(id);
    if (node.As<Input>() != nullptr) return InputValue(graph, id, inputs[chip]);
    std::vector<Tensor> operands;
    if (const auto* collective = node.As<Collective>()) {
      const isa::ChipGroup& group = collective->group;
      if (group.pod.chips() != std::ssize(inputs)) {
        throw InputError("the graph is for a {}, got inputs for {} chips", ToString(group.pod),
                         inputs.size());
      }
      for (int member = 0; member < group.members(); ++member)
        operands.push_back(values[group.ChipOf(chip, member)][node.operands[0]]);
      return ComputeCollective(node, group.MemberOf(chip), operands);
    }
    for (const NodeId operand : node.operands) operands.push_back(values[chip][operand]);
    return Compute(node, operands);
  };
  for (NodeId id = 0; id < graph.nodes().size(); ++id) {
    for (int chip = 0; chip < std::ssize(inputs); ++chip) values[chip].push_back(compute(id, chip));
  }
  std::vector<std::vector<Tensor>> outputs(inputs.size());
  for (size_t chip = 0; chip < inputs.size(); ++chip) {
    for (const Port& output : graph.outputs()) outputs[chip].push_back(values[chip][output.node]);
  }
  return outputs;
}

Tensor EvaluateNode(const Graph& graph, NodeId id, std::span<const Tensor> inputs) {
  return EvaluateNodes(graph, {&id, 1}, inputs).front();
}

}  // namespace vtpu::graph
