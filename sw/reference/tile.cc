#include "sw/reference/tile.h"

#include <algorithm>
#include <array>
#include <bit>

#include "sw/reference/arithmetic.h"

namespace vtpu::reference {
namespace {

// The least biased exponent among BF16 numbers that do not count as zero.
int LeastExponent(std::span<const int16_t> row) {
  int16_t least = 255;
  for (const int16_t bits : row) {
    const auto exponent = static_cast<int16_t>((bits >> 7) & 255);
    least = std::min<int16_t>(least, exponent == 0 ? 255 : exponent);
  }
  return least;
}

// The last bit of a BF16 number with biased exponent e is worth 2^(e - 134). When two exponents add up to
// this much, the product is a multiple of 2^-126. So is any sum of such products, and none is subnormal.
constexpr int kSafeExponents = 2 * 134 - 126;

float Flush(float value) { return AsFloat(std::bit_cast<uint32_t>(value)); }

}  // namespace

TileMultiplier::TileMultiplier(const Tile& tile) : size_(tile.size()) {
  const size_t pitch = PaddedLanes(size_);
  if (!tile.bf16()) {
    integer_columns_.resize(size_ * pitch);
    for (size_t k = 0; k < size_; ++k) {
      const std::span<const int16_t> row = tile.row(k);
      for (size_t c = 0; c < size_; ++c) integer_columns_[c * pitch + k] = row[c];
    }
    return;
  }
  float_rows_.resize(size_ * pitch);
  least_exponent_ = 255;
  for (size_t k = 0; k < size_; ++k) {
    const std::span<const int16_t> row = tile.row(k);
    for (size_t c = 0; c < pitch; ++c) float_rows_[k * pitch + c] = AsFloat(WidenBf16(row[c]));
    least_exponent_ = std::min(least_exponent_, LeastExponent(row));
  }
}

void TileMultiplier::Multiply(std::span<const int16_t> x, std::span<uint32_t> sums) const {
  if (float_rows_.empty()) {
    MultiplyIntegers(x.data(), sums.data());
  } else if (least_exponent_ + LeastExponent(x) >= kSafeExponents) {
    MultiplyBf16<false>(x.data(), sums.data());
  } else {
    MultiplyBf16<true>(x.data(), sums.data());
  }
}

void TileMultiplier::MultiplyIntegers(const int16_t* x, uint32_t* sums) const {
  const size_t pitch = PaddedLanes(size_);
  for (size_t c = 0; c < size_; ++c) {
    const int16_t* column = &integer_columns_[c * pitch];
    int32_t sum = 0;
    for (size_t k = 0; k < pitch; ++k) sum += x[k] * column[k];
    sums[c] = sum;
  }
}

// A product of BF16 numbers has 16 bits and a sum near zero is exact, so neither can round up to the least
// normal number, and flushing the host's results is enough.
template <bool kFlush>
void TileMultiplier::MultiplyBf16(const int16_t* x, uint32_t* sums) const {
  const size_t pitch = PaddedLanes(size_);
  for (size_t first = 0; first < pitch; first += kBlockLanes) {
    std::array<float, kBlockLanes> block{};
    for (size_t k = 0; k < size_; ++k) {
      const float input = AsFloat(WidenBf16(x[k]));
      const float* weights = &float_rows_[k * pitch + first];
#pragma omp simd
      for (size_t c = 0; c < kBlockLanes; ++c) {
        const float product = input * weights[c];
        block[c] = kFlush ? Flush(block[c] + Flush(product)) : block[c] + product;
      }
    }
    for (size_t c = 0; c < kBlockLanes; ++c) sums[first + c] = AsBits(block[c]);
  }
}

}  // namespace vtpu::reference
