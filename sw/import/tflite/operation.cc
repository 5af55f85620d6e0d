#include "sw/import/tflite/operation.h"

#include <utility>

namespace vtpu::tflite {

void Values::Define(int32_t tensor, graph::NodeId node) {
  if (!nodes_.emplace(tensor, node).second)
    throw InputError("the tensor '{}' is written twice", model_.Name(tensor));
}

graph::NodeId Values::Get(int32_t tensor, Shape shape) {
  if (nodes_.contains(tensor)) return graph_.AddReshape(nodes_[tensor], std::move(shape));
  const std::optional<Tensor> data = model_.Data(tensor);
  if (!data) throw InputError("the tensor '{}' is read before it is written", model_.Name(tensor));
  return graph_.AddConstant(data->Reshaped(std::move(shape)));
}

Shape Operation::InputShape(size_t i, size_t rank) const {
  Shape shape = InputShape(i);
  if (shape.size() != rank) throw InputError("input {} needs {} axes, but is {}", i, rank, ToString(shape));
  return shape;
}

Tensor Operation::ConstantInput(size_t i) const {
  std::optional<Tensor> data = model_.Data(InputTensor(i));
  if (!data) throw InputError("input {} must be a constant", i);
  return *std::move(data);
}

std::vector<Quantization> Operation::ChannelQuantization(size_t i, int32_t axis) const {
  return RequireQuantization(InputTensor(i), axis);
}

Quantization Operation::OutputQuantization() const { return RequireQuantization(op_.outputs[0], -1).front(); }

void Operation::RequireOutputShape(graph::NodeId node) const {
  const Shape declared = model_.Type(op_.outputs[0]).shape;
  if (graph_.type(node).shape != declared) {
    throw InputError("the result has the shape {}, but the model declares {}",
                     ToString(graph_.type(node).shape), ToString(declared));
  }
}

int32_t Operation::InputTensor(size_t i) const {
  if (!HasInput(i)) throw InputError("input {} is missing", i);
  return op_.inputs[i];
}

std::vector<Quantization> Operation::RequireQuantization(int32_t tensor, int32_t axis) const {
  std::vector<Quantization> all = model_.ChannelQuantization(tensor, axis);
  if (all.empty()) throw InputError("the tensor '{}' has no quantization", model_.Name(tensor));
  return all;
}

}  // namespace vtpu::tflite
