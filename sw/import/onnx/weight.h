// Tensors as an ONNX file stores them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <variant>

#include "sw/tensor/tensor.h"

namespace vtpu::onnx {

// A number of TensorProto.DataType.
struct ElementType {
  int64_t code = 0;

  std::string Name() const;
  // None for a type that vtpu does not have.
  std::optional<DType> dtype() const;
  // The same, but throws InputError. `role` is what has the type, such as "the result".
  DType Require(std::string_view role) const;
  // Integers of two or four bits are packed in the file, and loaded as bytes. Zero for any other type.
  int PackedBits() const;
  // The type of the tensor that a weight is loaded as.
  std::optional<DType> Loaded() const;
};

// Bytes that lie in a file beside the model's.
struct ExternalData {
  std::string location;
  int64_t offset = 0;
  std::optional<int64_t> length;
};

struct Weight {
  std::string name;
  ElementType type;
  Shape shape;
  std::variant<std::monostate, Tensor, ExternalData> data;  // No tensor if the type cannot be loaded.

  // Throws InputError unless there are as many bytes as the type and the shape take.
  Tensor Decode(std::span<const std::byte> bytes) const;
  // Returns the bytes of external data that Load() would read, and throws InputError if they are missing.
  // They must lie within the folder of the model's file, or of the file that this is a link to.
  int64_t RequireData(const std::filesystem::path& model) const;
  Tensor Load(const std::filesystem::path& model) const;
};

}  // namespace vtpu::onnx
