#include "sw/import/tflite.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "sw/import/tflite/model.h"
#include "sw/import/tflite/operation.h"
#include "sw/import/tflite/operators.h"
#include "sw/support/error.h"
#include "sw/support/printable.h"

namespace vtpu {
namespace tflite {
namespace {

// The converter joins the names of all that it fused with semicolons. The first is enough to find a layer by.
std::string LayerName(const Model& model, const schema::OperatorT& op) {
  if (op.outputs.empty()) return "";
  const std::string name = model.Name(op.outputs[0]);
  return name.substr(0, name.find(';'));
}

std::string Describe(const Model& model, const schema::OperatorT& op) {
  return fmt::format("{} '{}'", model.OperatorName(op), LayerName(model, op));
}

std::optional<std::string> WhyUnsupported(const Model& model, const schema::OperatorT& op) {
  const OperatorRule* rule = FindRule(model.Code(op));
  if (rule == nullptr) return "the operator is not supported";
  const auto mismatch = [&](std::string_view role, int32_t tensor, schema::TensorType expected) {
    const schema::TensorType actual = model.tensor(tensor).type;
    return actual == expected ? std::nullopt
                              : std::optional(fmt::format("{} is {}, and only {} is supported", role,
                                                          TypeName(actual), TypeName(expected)));
  };
  for (size_t i = 0; i < std::min(op.inputs.size(), rule->input_types.size()); ++i) {
    if (op.inputs[i] == kAbsentTensor) continue;
    if (auto reason = mismatch(fmt::format("input {}", i), op.inputs[i], rule->input_types[i])) return reason;
  }
  return op.outputs.empty() ? std::nullopt : mismatch("the output", op.outputs[0], schema::TensorType::INT8);
}

void RefuseUnsupported(const Model& model) {
  std::vector<std::string> lines;
  for (const auto& op : model.subgraph().operators) {
    if (const auto reason = WhyUnsupported(model, *op)) {
      lines.push_back(Printable(Describe(model, *op)) + ": " + *reason);
    }
  }
  if (lines.empty()) return;
  const bool has_floats = std::ranges::any_of(model.subgraph().tensors, [](const auto& tensor) {
    return tensor->type == schema::TensorType::FLOAT32;
  });
  throw InputError(
      "{} of the model's operators cannot run:\n  {}{}", lines.size(), fmt::join(lines, "\n  "),
      has_floats ? "\nConvert the model with full integer quantization, and with int8 inputs and outputs."
                 : "");
}

void Lower(const Model& model, const schema::OperatorT& op, graph::Graph& graph, Values& values) {
  const OperatorRule& rule = *FindRule(model.Code(op));
  if (op.inputs.size() > rule.input_types.size() || op.outputs.size() != 1) {
    throw InputError("takes up to {} inputs and one output, but has {} and {}", rule.input_types.size(),
                     op.inputs.size(), op.outputs.size());
  }
  graph.BeginLayer(LayerName(model, op), model.OperatorName(op));
  Operation operation(model, op, graph, values);
  const graph::NodeId result = rule.lower(operation);
  operation.RequireOutputShape(result);
  values.Define(op.outputs[0], result);
  graph.NameTensor(model.Name(op.outputs[0]), result, model.TensorQuantization(op.outputs[0]));
}

graph::Graph Import(const Model& model) {
  RefuseUnsupported(model);
  graph::Graph graph;
  Values values(model, graph);
  for (const int32_t input : model.subgraph().inputs) {
    values.Define(input,
                  graph.AddInput(model.Name(input), model.Type(input), model.TensorQuantization(input)));
  }
  for (const auto& op : model.subgraph().operators) {
    try {
      Lower(model, *op, graph, values);
    } catch (const InputError& error) {
      throw InputError("{}: {}", Describe(model, *op), error.what());
    }
  }
  if (model.subgraph().outputs.empty()) throw InputError("the model has no outputs");
  for (const int32_t output : model.subgraph().outputs) {
    graph.AddOutput(model.Name(output), values.Get(output, model.Type(output).shape),
                    model.TensorQuantization(output));
  }
  return graph;
}

}  // namespace
}  // namespace tflite

graph::Graph ImportTflite(std::span<const std::byte> file) { return tflite::Import(tflite::Model(file)); }

}  // namespace vtpu
