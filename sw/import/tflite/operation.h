// What a lowering sees of its operator: inputs as graph nodes, quantization and options.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "sw/graph/graph.h"
#include "sw/import/tflite/model.h"
#include "sw/support/error.h"

namespace vtpu::tflite {

// The node that holds each of the model's tensors.
class Values {
 public:
  Values(const Model& model, graph::Graph& graph) : model_(model), graph_(graph) {}

  void Define(int32_t tensor, graph::NodeId node);
  // The tensor's elements under `shape`. A constant becomes a node of the layer that uses it.
  graph::NodeId Get(int32_t tensor, Shape shape);

 private:
  const Model& model_;
  graph::Graph& graph_;
  std::map<int32_t, graph::NodeId> nodes_;
};

class Operation {
 public:
  Operation(const Model& model, const schema::OperatorT& op, graph::Graph& graph, Values& values)
      : model_(model), op_(op), graph_(graph), values_(values) {}

  graph::Graph& graph() { return graph_; }

  bool HasInput(size_t i) const { return i < op_.inputs.size() && op_.inputs[i] != kAbsentTensor; }
  graph::NodeId Input(size_t i) { return Input(i, InputShape(i)); }
  graph::NodeId Input(size_t i, Shape shape) { return values_.Get(InputTensor(i), std::move(shape)); }
  Shape InputShape(size_t i) const { return model_.Type(InputTensor(i)).shape; }
  // Throws unless the input has `rank` axes.
  Shape InputShape(size_t i, size_t rank) const;
  Tensor ConstantInput(size_t i) const;

  Quantization InputQuantization(size_t i) const { return ChannelQuantization(i, -1).front(); }
  // One for the whole input, or one for each entry of `axis`.
  std::vector<Quantization> ChannelQuantization(size_t i, int32_t axis) const;
  Quantization OutputQuantization() const;

  // Throws unless the node has the shape that the model declares for the operator's output.
  void RequireOutputShape(graph::NodeId node) const;

  // The operator's options, or their defaults if it has none.
  template <typename T>
  T Options() const {
    if (op_.options.type == schema::Options::NONE) return {};
    if (op_.options.type != schema::OptionsUnionTraits<T>::enum_value || op_.options.value == nullptr) {
      throw InputError("the options belong to another kind of operator");
    }
    return *static_cast<const T*>(op_.options.value);
  }

 private:
  int32_t InputTensor(size_t i) const;
  std::vector<Quantization> RequireQuantization(int32_t tensor, int32_t axis) const;

  const Model& model_;
  const schema::OperatorT& op_;
  graph::Graph& graph_;
  Values& values_;
};

}  // namespace vtpu::tflite
