// A verified `.tflite` file. Every index that the file holds is checked here, as it is followed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sw/graph/graph.h"
#include "sw/import/tflite/schema_generated.h"

namespace vtpu::tflite {

constexpr int32_t kAbsentTensor = -1;

std::string TypeName(schema::TensorType type);

class Model {
 public:
  // Borrows the file.
  explicit Model(std::span<const std::byte> file);

  const schema::SubgraphT& subgraph() const { return *model_.subgraphs.front(); }

  schema::BuiltinOperator Code(const schema::OperatorT& op) const;
  std::string OperatorName(const schema::OperatorT& op) const;

  const schema::TensorT& tensor(int32_t index) const;
  std::string Name(int32_t index) const;
  TensorType Type(int32_t index) const;
  // Nothing, unless the tensor is a constant.
  std::optional<Tensor> Data(int32_t index) const;
  // Nothing, if the tensor is not quantized. Refuses a tensor that is quantized by channel.
  std::optional<Quantization> TensorQuantization(int32_t index) const;
  // None, one for the whole tensor, or one for each entry of `axis`.
  std::vector<Quantization> ChannelQuantization(int32_t index, int32_t axis) const;

 private:
  const schema::OperatorCodeT& CodeEntry(const schema::OperatorT& op) const;

  std::span<const std::byte> file_;
  schema::ModelT model_;
};

}  // namespace vtpu::tflite
