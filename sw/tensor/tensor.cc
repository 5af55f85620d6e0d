#include "sw/tensor/tensor.h"

#include <algorithm>
#include <bit>

#include "sw/support/error.h"

namespace vtpu {

static_assert(std::endian::native == std::endian::little, "the host shares the chip's byte order");

Tensor::Tensor(TensorType type, std::vector<std::byte> bytes)
    : type_(std::move(type)),
      storage_(std::make_shared<const std::vector<std::byte>>(std::move(bytes))),
      bytes_(*storage_) {
  RequireSize();
}

Tensor Tensor::Reshaped(Shape shape) const {
  Tensor result = *this;
  result.type_.shape = std::move(shape);
  result.RequireSize();
  return result;
}

Tensor Tensor::Slice(int64_t first, int64_t count) const {
  if (shape().empty() || first < 0 || count < 0 || count > shape()[0] - first) {
    throw InputError("{} does not have {} entries from entry {} on", ToString(type_), count, first);
  }
  const int64_t entry_bytes = Strides(shape())[0] * SizeOf(dtype());
  Tensor result = *this;
  result.type_.shape[0] = count;
  result.bytes_ = bytes_.subspan(first * entry_bytes, count * entry_bytes);
  return result;
}

bool Tensor::operator==(const Tensor& other) const {
  return type_ == other.type_ && std::ranges::equal(bytes_, other.bytes_);
}

void Tensor::RequireDType(DType dtype) const {
  if (dtype != type_.dtype) throw InputError("expected {} values, got {}", ToString(dtype), ToString(type_));
}

void Tensor::RequireSize() const {
  if (std::ssize(bytes_) != type_.num_bytes()) {
    throw InputError("{} takes {} bytes, but there are {}", ToString(type_), type_.num_bytes(),
                     bytes_.size());
  }
}

}  // namespace vtpu
