#include "sw/import/tflite/model.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <string_view>

#include "sw/support/error.h"

namespace vtpu::tflite {
namespace {

constexpr uint32_t kFormatVersion = 3;

template <typename T>
const T& Entry(const std::vector<std::unique_ptr<T>>& table, int64_t index, std::string_view kind) {
  if (index < 0 || index >= std::ssize(table)) {
    throw InputError("the model refers to {} {}, but has {} of them", kind, index, table.size());
  }
  return *table[index];
}

std::optional<DType> ToDType(schema::TensorType type) {
  switch (type) {
    case schema::TensorType::INT8:
      return DType::kInt8;
    case schema::TensorType::INT32:
      return DType::kInt32;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::string TypeName(schema::TensorType type) {
  const std::string name = EnumNameTensorType(type);
  return name.empty() ? fmt::format("type {}", static_cast<int>(type)) : name;
}

Model::Model(std::span<const std::byte> file) : file_(file) {
  const auto* data = reinterpret_cast<const uint8_t*>(file.data());
  if (file.size() < sizeof(flatbuffers::uoffset_t) + flatbuffers::kFileIdentifierLength ||
      !schema::ModelBufferHasIdentifier(data)) {
    throw InputError("not a TensorFlow Lite model");
  }
  // In a file too large for a FlatBuffer, the weights follow it.
  flatbuffers::Verifier verifier(data, std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1));
  if (!schema::VerifyModelBuffer(verifier))
    throw InputError("the TensorFlow Lite model is truncated or damaged");
  schema::GetModel(data)->UnPackTo(&model_);
  if (model_.version != kFormatVersion) {
    throw InputError("the model has version {} of the TensorFlow Lite format, and only {} is supported",
                     model_.version, kFormatVersion);
  }
  if (model_.subgraphs.empty()) throw InputError("the model has no subgraph");
}

const schema::OperatorCodeT& Model::CodeEntry(const schema::OperatorT& op) const {
  return Entry(model_.operator_codes, op.code_index, "operator code");
}

schema::BuiltinOperator Model::Code(const schema::OperatorT& op) const {
  const schema::OperatorCodeT& entry = CodeEntry(op);
  return std::max(entry.code, static_cast<schema::BuiltinOperator>(entry.short_code));
}

std::string Model::OperatorName(const schema::OperatorT& op) const {
  const schema::BuiltinOperator code = Code(op);
  if (code == schema::BuiltinOperator::CUSTOM) return "CUSTOM " + CodeEntry(op).custom_name;
  const std::string name = EnumNameBuiltinOperator(code);
  return name.empty() ? fmt::format("builtin operator {}", static_cast<int>(code)) : name;
}

const schema::TensorT& Model::tensor(int32_t index) const {
  return Entry(subgraph().tensors, index, "tensor");
}

std::string Model::Name(int32_t index) const {
  const std::string& name = tensor(index).name;
  return name.empty() ? fmt::format("tensor{}", index) : name;
}

TensorType Model::Type(int32_t index) const {
  const schema::TensorT& entry = tensor(index);
  const std::optional<DType> dtype = ToDType(entry.type);
  if (!dtype)
    throw InputError("the tensor '{}' is {}, which is not supported", Name(index), TypeName(entry.type));
  if (entry.is_variable || entry.sparsity) {
    throw InputError("the tensor '{}' is {}, which is not supported", Name(index),
                     entry.is_variable ? "a variable" : "sparse");
  }
  TensorType type{*dtype, {entry.shape.begin(), entry.shape.end()}};
  if (std::ranges::any_of(type.shape, [](int64_t size) { return size < 1; }) ||
      type.num_elements() > std::numeric_limits<int32_t>::max()) {
    throw InputError("the tensor '{}' is {}, which is empty or too large", Name(index), ToString(type));
  }
  return type;
}

std::optional<Tensor> Model::Data(int32_t index) const {
  const uint32_t buffer_index = tensor(index).buffer;
  if (buffer_index == 0) return std::nullopt;
  const schema::BufferT& buffer = Entry(model_.buffers, buffer_index, "buffer");
  std::span<const std::byte> bytes = std::as_bytes(std::span(buffer.data));
  if (buffer.offset > 1) {
    if (buffer.offset > file_.size() || buffer.size > file_.size() - buffer.offset) {
      throw InputError("the file is truncated: it ends before the data of the tensor '{}'", Name(index));
    }
    bytes = file_.subspan(buffer.offset, buffer.size);
  }
  if (bytes.empty()) return std::nullopt;
  return Tensor(Type(index), {bytes.begin(), bytes.end()});
}

std::optional<Quantization> Model::TensorQuantization(int32_t index) const {
  const std::vector<Quantization> all = ChannelQuantization(index, /*axis=*/-1);
  return all.empty() ? std::nullopt : std::optional(all.front());
}

std::vector<Quantization> Model::ChannelQuantization(int32_t index, int32_t axis) const {
  const schema::TensorT& entry = tensor(index);
  if (!entry.quantization) return {};
  const schema::QuantizationT& stored = *entry.quantization;
  if (stored.scheme != 0)
    throw InputError("the tensor '{}' has quantization that is not affine", Name(index));
  const int64_t count = std::ssize(stored.scale);
  if (count == 0) return {};
  const bool by_channel = axis >= 0 && axis < std::ssize(entry.shape) && stored.axis == axis;
  if (count > 1 && (!by_channel || count != entry.shape[axis])) {
    throw InputError("the tensor '{}' is {}, and cannot have {} scales along axis {}", Name(index),
                     ToString(Type(index)), count, stored.axis);
  }
  // One zero point may stand for all the channels.
  if (stored.zero_point.size() != 1 && std::ssize(stored.zero_point) != count) {
    throw InputError("the tensor '{}' has {} scales and {} zero points", Name(index), count,
                     stored.zero_point.size());
  }
  std::vector<Quantization> all;
  for (int64_t channel = 0; channel < count; ++channel) {
    const float scale = stored.scale[channel];
    const int64_t zero_point = stored.zero_point[channel % stored.zero_point.size()];
    // A channel whose weights are all zero may have a scale of zero.
    const bool usable = std::isfinite(scale) && (scale > 0 || (scale == 0 && count > 1));
    if (!usable || zero_point != static_cast<int8_t>(zero_point)) {
      throw InputError("the tensor '{}' has the scale {} and zero point {}, which are out of range",
                       Name(index), scale, zero_point);
    }
    all.push_back({scale, static_cast<int32_t>(zero_point)});
  }
  return all;
}

}  // namespace vtpu::tflite
