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

// Visits only the nodes that are needed, and frees each value after its last use.
class Evaluation {
 public:
  Evaluation(const Graph& graph, std::span<const NodeId> wanted, Graph::Folding& folding)
      : graph_(graph), wanted_(wanted), folding_(folding) {
    for (const NodeId id : wanted) ++needed_[id].uses;
    for (auto each = needed_.end(); each != needed_.begin();) {
      const auto known = folding.small_values.find((--each)->first);
      if (known != folding.small_values.end()) {
        each->second.value = known->second;
      } else {
        for (const NodeId operand : graph.node(each->first).operands) ++needed_[operand].uses;
      }
    }
  }

  int64_t StoredElements() const {
    int64_t stored = 0;
    for (const auto& [id, each] : needed_) {
      if (graph_.node(id).As<Constant>() != nullptr) stored += graph_.type(id).num_elements();
    }
    return stored;
  }

  std::vector<Tensor> Run(std::span<const Tensor> inputs) {
    constexpr int64_t kSmallElements = 64;
    for (const auto& [id, each] : needed_) {
      if (graph_.IsConstant(id) && !each.value) Charge(graph_.node(id));
    }
    for (auto& [id, each] : needed_) {
      if (each.value) continue;
      const Node& node = graph_.node(id);
      each.value =
          node.As<Input>() != nullptr ? InputValue(graph_, id, inputs) : Compute(node, Take(node.operands));
      if (graph_.IsConstant(id) && node.type.num_elements() <= kSmallElements)
        folding_.small_values.emplace(id, *each.value);
    }
    return Take(wanted_);
  }

 private:
  struct Needed {
    size_t uses = 0;
    std::optional<Tensor> value;
  };

  // A broadcast takes no room in a file or a graph, but it does once it is computed.
  void Charge(const Node& node) {
    if (node.As<Constant>() != nullptr || node.As<Reshape>() != nullptr) return;
    const int64_t stored = folding_.stored_elements;
    const std::string& layer = graph_.layers()[node.layer].name;
    if (node.type.num_elements() > limits::FoldedElements(stored)) {
      throw InputError(
          "a constant of {} is computed for '{}' from {} stored elements, and the limit is {} elements",
          ToString(node.type), layer, stored, limits::FoldedElements(stored));
    }
    folding_.steps += std::max(NumElements(Loops(node)), node.type.num_elements());
    if (folding_.steps > limits::FoldingSteps(stored)) {
      throw InputError(
          "at '{}', the constants that are computed from {} stored elements are past the limit of {} steps",
          layer, stored, limits::FoldingSteps(stored));
    }
  }

  std::vector<Tensor> Take(std::span<const NodeId> ids) {
    std::vector<Tensor> taken;
    for (const NodeId id : ids) {
      Needed& each = needed_.at(id);
      taken.push_back(*each.value);
      if (--each.uses == 0) each.value.reset();
    }
    return taken;
  }

  const Graph& graph_;
  std::span<const NodeId> wanted_;
  Graph::Folding& folding_;
  std::map<NodeId, Needed> needed_;
};

}  // namespace

std::vector<Tensor> EvaluateNodes(const Graph& graph, std::span<const NodeId> wanted,
                                  std::span<const Tensor> inputs) {
  Graph::Folding folding;
  Evaluation evaluation(graph, wanted, folding);
  folding.stored_elements = evaluation.StoredElements();
  return evaluation.Run(inputs);
}

Tensor Fold(Graph& graph, NodeId id) { return Evaluation(graph, {&id, 1}, graph.folding()).Run({}).front(); }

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
