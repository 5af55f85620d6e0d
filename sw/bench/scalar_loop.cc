#include "sw/bench/scalar_loop.h"

namespace vtpu::bench {

std::vector<int32_t> ScalarProduct(std::span<const int8_t> a, std::span<const int8_t> b_transposed,
                                   int64_t size) {
  std::vector<int32_t> c(size * size);
  for (int64_t row = 0; row < size; ++row) {
    for (int64_t column = 0; column < size; ++column) {
      int32_t sum = 0;
      for (int64_t k = 0; k < size; ++k) sum += a[row * size + k] * b_transposed[column * size + k];
      c[row * size + column] = sum;
    }
  }
  return c;
}

}  // namespace vtpu::bench
