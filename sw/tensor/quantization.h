// How a tensor of integers encodes real numbers.
#pragma once

#include <cstdint>

namespace vtpu {

// An integer q stands for scale * (q - zero_point).
struct Quantization {
  float scale = 1;
  int32_t zero_point = 0;

  bool operator==(const Quantization&) const = default;
};

}  // namespace vtpu
