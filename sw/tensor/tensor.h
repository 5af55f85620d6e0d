// An array in the host's memory.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sw/tensor/type.h"

namespace vtpu {

// A tensor never changes once it is made, so copies share its bytes.
class Tensor {
 public:
  // Throws InputError unless there are as many bytes as the type takes.
  Tensor(TensorType type, std::vector<std::byte> bytes);

  template <typename T>
  static Tensor Of(Shape shape, const std::vector<T>& values) {
    const auto bytes = std::as_bytes(std::span(values));
    return {{DTypeOf<T>(), std::move(shape)}, {bytes.begin(), bytes.end()}};
  }

  template <typename T>
  static Tensor Scalar(T value) {
    return Of<T>({}, {value});
  }

  const TensorType& type() const { return type_; }
  DType dtype() const { return type_.dtype; }
  const Shape& shape() const { return type_.shape; }
  std::span<const std::byte> bytes() const { return bytes_; }

  // The elements in row-major order. Throws InputError if they are not of type T.
  template <typename T>
  std::span<const T> values() const {
    RequireDType(DTypeOf<T>());
    return {reinterpret_cast<const T*>(bytes_.data()), bytes_.size() / sizeof(T)};
  }

  // The same elements under another shape.
  Tensor Reshaped(Shape shape) const;

  // `count` entries of the first axis, from `first` on.
  Tensor Slice(int64_t first, int64_t count) const;

  // Compares types and bits, so a NaN equals itself.
  bool operator==(const Tensor& other) const;

 private:
  void RequireDType(DType dtype) const;
  void RequireSize() const;

  TensorType type_;
  std::shared_ptr<const std::vector<std::byte>> storage_;
  std::span<const std::byte> bytes_;
};

}  // namespace vtpu
