// A verified `.tflite` file. Every index that the file holds is checked here, as it is followed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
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
  // The id of an option that the operator at this position sets, and that is newer than schema.fbs.
  std::optional<size_t> UnknownOption(size_t position) const;

  const schema::TensorT& tensor(int32_t index) const;
  // No two tensors have the same.
  const std::string& Name(int32_t index) const;
  std::optional<int32_t> Find(const std::string& name) const;
  std::optional<std::string> WhyUnsupported(int32_t index) const;
  // As it is stored, where a free axis has a size of one.
  TensorType Type(int32_t index) const;
  bool IsFree(int32_t index, size_t axis) const;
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
  std::vector<std::string> names_;
  std::map<std::string, int32_t> indices_;
};

}  // namespace vtpu::tflite
