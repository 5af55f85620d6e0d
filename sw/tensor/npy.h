// NumPy's `.npy` file format.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sw/tensor/tensor.h"

namespace vtpu {

// The bytes that `numpy.save` writes. NumPy has no bf16, so that type is an InputError.
std::vector<std::byte> EncodeNpy(const Tensor& tensor);

// What becomes of NumPy's default types, which no Tensor has.
enum class WideTypes : uint8_t {
  kRefuse,
  kNarrow,  // int64 becomes int32, and float64 the nearest float32. A value out of range is an InputError.
};

// Reads format versions 1 to 3, in either byte order and in C or Fortran order. Throws InputError for
// anything else; the caller adds the file's name.
Tensor DecodeNpy(std::span<const std::byte> file, WideTypes wide = WideTypes::kRefuse);

}  // namespace vtpu
