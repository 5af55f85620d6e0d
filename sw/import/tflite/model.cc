#include "sw/import/tflite/model.h"

#include <flatbuffers/minireflect.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

#include "sw/import/tflite/size_check.h"
#include "sw/support/error.h"
#include "sw/support/limits.h"
#include "sw/tensor/size_limits.h"

namespace vtpu::tflite {
namespace {

constexpr uint32_t kFormatVersion = 3;
// Enough for the most operators with their tensors, so that a large model is not taken for a damaged one.
constexpr flatbuffers::uoffset_t kMostTables = 50 * limits::kOperators;

template <typename T>
const T& Entry(const std::vector<T>& table, int64_t index, std::string_view kind) {
  if (index < 0 || index >= std::ssize(table)) {
    throw InputError("the model refers to {} {}, but has {} of them", kind, index, table.size());
  }
  return table[index];
}

std::optional<DType> ToDType(schema::TensorType type) {
  using enum schema::TensorType;
  static const std::map<schema::TensorType, DType> kTypes = {
      {BOOL, DType::kBool},       {INT8, DType::kInt8},      {UINT8, DType::kUint8},   {INT16, DType::kInt16},
      {UINT16, DType::kUint16},   {INT32, DType::kInt32},    {UINT32, DType::kUint32}, {INT64, DType::kInt64},
      {FLOAT16, DType::kFloat16}, {FLOAT32, DType::kFloat32}};
  const auto entry = kTypes.find(type);
  return entry == kTypes.end() ? std::nullopt : std::optional(entry->second);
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
  const size_t size = std::min<size_t>(file.size(), FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  flatbuffers::Verifier verifier(data, size, /*max_depth=*/64, kMostTables);
  if (!schema::VerifyModelBuffer(verifier))
    throw InputError("the TensorFlow Lite model is truncated or damaged");
  RequireUnpackable(*schema::GetModel(data), std::ssize(file));
  schema::GetModel(data)->UnPackTo(&model_);
  if (model_.version != kFormatVersion) {
    throw InputError("the model has version {} of the TensorFlow Lite format, and only {} is supported",
                     model_.version, kFormatVersion);
  }
  if (model_.subgraphs.empty()) throw InputError("the model has no subgraph");

  // A file's names need not differ. Inputs and outputs have the first claim on theirs.
  names_.resize(subgraph().tensors.size());
  const auto name = [this](int32_t index) {
    const std::string& stored = tensor(index).name;
    if (!names_[index].empty()) return;
    names_[index] = stored.empty() ? fmt::format("tensor{}", index) : stored;
    while (!indices_.emplace(names_[index], index).second) names_[index] += fmt::format("#{}", index);
  };
  std::ranges::for_each(subgraph().inputs, name);
  std::ranges::for_each(subgraph().outputs, name);
  for (int32_t index = 0; index < std::ssize(names_); ++index) name(index);
}

const schema::OperatorCodeT& Model::CodeEntry(const schema::OperatorT& op) const {
  return *Entry(model_.operator_codes, op.code_index, "operator code");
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

std::optional<size_t> Model::UnknownOption(size_t position) const {
  const schema::Operator& op =
      *schema::GetModel(file_.data())->subgraphs()->Get(0)->operators()->Get(position);
  const flatbuffers::TypeTable& kinds = *schema::OptionsTypeTable();
  const int64_t kind =
      flatbuffers::LookupEnum(static_cast<int64_t>(op.options_type()), kinds.values, kinds.num_elems);
  if (kind < 1 || op.options() == nullptr) return std::nullopt;
  const auto& options = *static_cast<const flatbuffers::Table*>(op.options());
  const auto end = flatbuffers::ReadScalar<flatbuffers::voffset_t>(options.GetVTable());
  for (size_t id = kinds.type_refs[kinds.type_codes[kind].sequence_ref]()->num_elems;; ++id) {
    // The ids' entries follow two sizes.
    const size_t entry = (id + 2) * sizeof(flatbuffers::voffset_t);
    if (entry >= end) return std::nullopt;
    if (options.CheckField(entry)) return id;
  }
}

const schema::TensorT& Model::tensor(int32_t index) const {
  return *Entry(subgraph().tensors, index, "tensor");
}

const std::string& Model::Name(int32_t index) const { return Entry(names_, index, "tensor"); }

std::optional<int32_t> Model::Find(const std::string& name) const {
  const auto entry = indices_.find(name);
  return entry == indices_.end() ? std::nullopt : std::optional(entry->second);
}

std::optional<std::string> Model::WhyUnsupported(int32_t index) const {
  const schema::TensorT& entry = tensor(index);
  if (ToDType(entry.type) && !entry.is_variable && !entry.sparsity) return std::nullopt;
  return fmt::format("the tensor '{}' is {}, which is not supported", Name(index),
                     entry.is_variable ? "a variable"
                     : entry.sparsity  ? "sparse"
                                       : TypeName(entry.type));
}

TensorType Model::Type(int32_t index) const {
  if (const auto reason = WhyUnsupported(index)) throw InputError("{}", *reason);
  const schema::TensorT& entry = tensor(index);
  TensorType type{*ToDType(entry.type), {entry.shape.begin(), entry.shape.end()}};
  RequireWithinLimits(fmt::format("the tensor '{}'", Name(index)), type);
  return type;
}

bool Model::IsFree(int32_t index, size_t axis) const {
  const std::vector<int32_t>& signature = tensor(index).signature;
  return axis < signature.size() && signature[axis] < 0;
}

std::optional<Tensor> Model::Data(int32_t index) const {
  const uint32_t buffer_index = tensor(index).buffer;
  if (Type(index).num_elements() == 0) return Tensor(Type(index), {});
  if (buffer_index == 0) return std::nullopt;
  const schema::BufferT& buffer = *Entry(model_.buffers, buffer_index, "buffer");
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
  // Old converters leave scales on tensors that they did not quantize.
  if (IsFloat(Type(index).dtype) || Type(index).dtype == DType::kBool) return std::nullopt;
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
    const int64_t stored_zero = entry.type == schema::TensorType::INT8    ? static_cast<int8_t>(zero_point)
                                : entry.type == schema::TensorType::UINT8 ? static_cast<uint8_t>(zero_point)
                                                                          : static_cast<int16_t>(zero_point);
    if (!usable || zero_point != stored_zero) {
      throw InputError("the tensor '{}' has the scale {} and zero point {}, which are out of range",
                       Name(index), scale, zero_point);
    }
    all.push_back({scale, static_cast<int32_t>(zero_point)});
  }
  return all;
}

}  // namespace vtpu::tflite
