// What every importer takes, and how it refuses. Each throws InputError for a damaged file, and the caller
// adds the file's name.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sw/graph/graph.h"
#include "sw/support/error.h"

namespace vtpu {

struct ImportOptions {
  std::map<std::string, Shape> shapes;      // Of inputs, by name. They settle the axes that are open.
  std::map<std::string, Tensor> constants;  // Inputs that become constants, and so are not the graph's.
  std::vector<std::string> outputs;         // Tensors to give in place of the model's outputs.
  std::filesystem::path path;               // The model's. Its external data lies beside it.
  bool floating_point = true;  // The chip's. Without it, conversions to and from bytes are done by integers.
};

struct DeclaredAxis {
  std::optional<int64_t> size;  // None if the axis is open.
  std::string symbol;           // What the model calls an open axis, if anything.
};

// An input as the file declares it. Weights that an ONNX file lists among its inputs are not inputs.
struct DeclaredInput {
  std::string name;
  DType dtype = DType::kFloat32;
  std::optional<std::vector<DeclaredAxis>> axes;  // None if even their number is open.
  std::optional<Quantization> quantization;
  bool counts_samples =
      false;  // An open first axis stays 1, and an array of several samples runs one by one.
};

std::string ToString(const DeclaredInput& input);  // float32[batch, 3, ?, ?]

// The input's node: a constant if the options bind it, and otherwise an input of the graph, with the shape
// in the options or else the declared one, where an open first axis is 1. Throws InputError if the options
// contradict the declaration, or leave another axis open.
graph::NodeId AddDeclaredInput(graph::Graph& graph, const DeclaredInput& input, const ImportOptions& options);

// The model can be imported only with these inputs among ImportOptions::constants.
class ValuesNeeded : public InputError {
 public:
  ValuesNeeded(std::vector<std::string> inputs, std::string_view role);
  const std::vector<std::string>& inputs() const { return inputs_; }

 private:
  std::vector<std::string> inputs_;
};

// For a node that had to be constant and is not. `role` is what it gives, such as "the shape". Throws
// ValuesNeeded if it depends only on scalars and vectors. If it depends on data, binding that would run the
// model on the host, so it throws a plain InputError.
[[noreturn]] void ThrowNotConstant(const graph::Graph& graph, graph::NodeId node, std::string_view role);

struct RefusedNode {
  std::string type;
  std::string name;
  std::string reason;
};

// Its message has a line for each node, and suggests the cut.
class Refusal : public InputError {
 public:
  Refusal(std::vector<RefusedNode> nodes, std::vector<std::string> cut);
  const std::vector<RefusedNode>& nodes() const { return nodes_; }
  // The last tensors that can be computed. Empty if there are none.
  const std::vector<std::string>& cut() const { return cut_; }

 private:
  std::vector<RefusedNode> nodes_;
  std::vector<std::string> cut_;
};

// For a graph in which a chip cannot run these nodes, for these reasons.
Refusal RefusalOf(const graph::Graph& graph, const std::map<graph::NodeId, std::string_view>& unsupported);

// An operator in the file. No two tensors share a name, and an absent operand's name is empty.
struct ModelNode {
  std::string type;
  std::string name;
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
};

// A format's side of LowerModel(). Nodes go by their position in its list.
class NodeLowering {
 public:
  virtual ~NodeLowering() = default;
  // The node that holds an input, a weight or a lowered result. None for any other name.
  virtual std::optional<graph::NodeId> Find(const std::string& tensor) = 0;
  // What can be told without the node's operands, such as that its type is unknown.
  virtual std::optional<std::string> WhyUnsupported(size_t node) const = 0;
  // Defines the node's results, or throws InputError with the reason why it cannot run.
  virtual void Lower(size_t node) = 0;
  // Defines the results of a node that was not lowered as new inputs of the graph, if the file gives their
  // types, so that the nodes behind it can still be tried. Returns whether it did.
  virtual bool StandIn(size_t /*node*/) { return false; }
};

// Lowers the nodes that `outputs` depend on, each as a layer and after those that it reads. The caller adds
// the inputs before and the outputs after, when Find() has each of them. Throws Refusal with every node that
// cannot run, else ValuesNeeded, and InputError for a cycle or an output that the model does not have.
void LowerModel(graph::Graph& graph, const std::vector<ModelNode>& nodes,
                const std::vector<std::string>& outputs, NodeLowering& lowering);

}  // namespace vtpu
