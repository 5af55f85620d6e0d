#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace vtpu::bench {

// The product of two square matrices by a plain triple loop. It is built with -O2 -fno-tree-vectorize.
std::vector<int32_t> ScalarProduct(std::span<const int8_t> a, std::span<const int8_t> b_transposed,
                                   int64_t size);

}  // namespace vtpu::bench
