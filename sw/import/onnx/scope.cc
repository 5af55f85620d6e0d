#include "sw/import/onnx/scope.h"

#include <algorithm>

#include "sw/import/onnx/doubles.h"
#include "sw/import/onnx/operators.h"

namespace vtpu::onnx {
namespace {

// Lowers an operator that only moves its first input's elements on the bytes that they came from.
std::optional<Results> MoveBytes(const Rule& rule, Operation& op) {
  const Encoded* bytes = op.origins().FindBytes(op.Input(0));
  if (bytes == nullptr || !bytes->Fixed()) return std::nullopt;
  op.Substitute(0, bytes->integers);
  Results results = rule.lower(op);
  for (Entry& result : results) {
    const Value moved = std::get<Value>(result);
    if (moved.dtype() == bytes->integers.dtype()) {
      result = op.origins().Decode({moved, ops::Reshape(bytes->scale, {}), ops::Reshape(bytes->zero, {})});
    }
  }
  return results;
}

Results Run(const Rule& rule, Operation& op) {
  if (const std::optional<Value> folded = FoldDoubles(rule.type, op)) return *folded;
  if (rule.kind == Kind::kMovement) {
    if (std::optional<Results> results = MoveBytes(rule, op)) return *std::move(results);
  }
  return rule.lower(op);
}

}  // namespace

Value AsTensor(const Entry& entry, std::string_view role) {
  if (!std::holds_alternative<Value>(entry)) throw InputError("{} is a sequence, and must be a tensor", role);
  return std::get<Value>(entry);
}

bool Scope::Has(const std::string& name) const {
  return entries_.contains(name) || source_.weights.contains(name) ||
         (outer_ != nullptr && outer_->Has(name));
}

Entry Scope::Get(const std::string& name) {
  if (const auto found = entries_.find(name); found != entries_.end()) return found->second;
  if (const auto weight = source_.weights.find(name); weight != source_.weights.end()) {
    const Value value = ops::Constant(context_.graph, weight->second.Load(context_.path));
    return entries_.emplace(name, value).first->second;
  }
  if (outer_ == nullptr) throw InputError("nothing defines tensor '{}'", name);
  return outer_->Get(name);
}

const Weight* Scope::FindWeight(const std::string& name) const {
  if (const auto weight = source_.weights.find(name); weight != source_.weights.end()) return &weight->second;
  return outer_ != nullptr && !entries_.contains(name) ? outer_->FindWeight(name) : nullptr;
}

void Scope::Define(const std::string& name, Entry entry) {
  if (source_.weights.contains(name) || !entries_.emplace(name, std::move(entry)).second) {
    throw InputError("tensor '{}' is defined twice", name);
  }
}

void Scope::Lower(const Node& node) {
  if (const std::optional<std::string> reason = WhyUnsupported(node)) throw InputError("{}", *reason);
  Operation op(node, *this);
  const std::vector<Entry> results = op.Finish(Run(*FindRule(node.type), op));
  for (size_t i = 0; i < node.outputs.size(); ++i) {
    if (!node.outputs[i].empty()) Define(node.outputs[i], results[i]);
  }
}

std::vector<Entry> Scope::Call(const Subgraph& body, const std::vector<Entry>& arguments) {
  if (body.inputs.size() != arguments.size()) {
    throw InputError("its subgraph takes {} inputs, and is given {}", body.inputs.size(), arguments.size());
  }
  Scope inner(context_, body, this);
  for (size_t i = 0; i < arguments.size(); ++i) inner.Define(body.inputs[i].name, arguments[i]);
  for (const Node& node : body.nodes) {
    try {
      inner.Lower(node);
    } catch (const ValuesNeeded&) {
      throw;
    } catch (const InputError& error) {
      throw InputError("within it, {} '{}': {}", node.type, node.name, error.what());
    }
  }
  std::vector<Entry> outputs;
  outputs.reserve(body.outputs.size());
  for (const Declaration& output : body.outputs) outputs.push_back(inner.Get(output.name));
  return outputs;
}

}  // namespace vtpu::onnx
