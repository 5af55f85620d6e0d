// The values that the names in one graph stand for.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <variant>
#include <vector>

#include "sw/import/onnx/model.h"
#include "sw/import/onnx/origins.h"

namespace vtpu::onnx {

// Its length is known as the model is compiled, so the graph holds only its tensors.
using Sequence = std::vector<ops::Value>;
using Entry = std::variant<ops::Value, Sequence>;

// Throws InputError, which names `role`, for a sequence.
ops::Value AsTensor(const Entry& entry, std::string_view role);

// What all the scopes of one import share.
struct Context {
  graph::Graph graph;
  std::filesystem::path path;  // The model's.
  Origins origins;
  // The logarithms of the values that are exponentials or sums of them.
  std::map<graph::NodeId, ops::Value> logarithms;
};

class Scope {
 public:
  // A subgraph also sees the names of the scope around it.
  Scope(Context& context, const Subgraph& source, Scope* outer = nullptr)
      : context_(context), source_(source), outer_(outer) {}

  Context& context() const { return context_; }

  bool Has(const std::string& name) const;
  // A weight becomes a node of the layer that reads it first. Throws InputError for an unknown name.
  Entry Get(const std::string& name);
  // Null if the name is no weight's.
  const Weight* FindWeight(const std::string& name) const;

  void Define(const std::string& name, Entry entry);

  // Defines the node's results, or throws InputError with the reason why it cannot run.
  void Lower(const Node& node);

  // Lowers a branch or a body within this scope, and returns its outputs.
  std::vector<Entry> Call(const Subgraph& body, const std::vector<Entry>& arguments);

 private:
  Context& context_;
  const Subgraph& source_;
  Scope* outer_;
  std::map<std::string, Entry> entries_;
};

}  // namespace vtpu::onnx
