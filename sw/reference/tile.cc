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

// A float holds the sum of this many products of 9-bit integers.
constexpr size_t kExactTerms = 256;

}  // namespace

TileMultiplier::TileMultiplier(const Tile& tile) : size_(tile.size()), bf16_(tile.bf16()) {
  Widen(tile.rows(), weights_);
  if (bf16_) least_exponent_ = LeastExponent(tile.rows());
}

void TileMultiplier::Widen(std::span<const int16_t> elements, std::vector<float>& floats) const {
  floats.resize(elements.size());
  if (bf16_) {
    std::ranges::transform(elements, floats.begin(), [](int16_t bits) { return AsFloat(WidenBf16(bits)); });
  } else {
    std::ranges::copy(elements, floats.begin());
  }
}

void TileMultiplier::Multiply(std::span<const int16_t> x, std::span<uint32_t> sums) {
  Widen(x, x_);
  if (!bf16_) {
    MultiplyAll<Kind::kIntegers>(sums);
  } else if (least_exponent_ + LeastExponent(x) >= kSafeExponents) {
    MultiplyAll<Kind::kBf16>(sums);
  } else {
    MultiplyAll<Kind::kFlushedBf16>(sums);
  }
}

// Each sum waits for the one before, so several rows are summed side by side.
template <TileMultiplier::Kind kKind>
void TileMultiplier::MultiplyAll(std::span<uint32_t> sums) const {
  constexpr size_t kTogether = 4;
  const size_t pitch = PaddedLanes(size_);
  const size_t rows = x_.size() / pitch;
  if (kKind == Kind::kIntegers) std::ranges::fill(sums.first(x_.size()), 0);
  for (size_t column = 0; column < pitch; column += kBlockLanes) {
    size_t row = 0;
    for (; row + kTogether <= rows; row += kTogether)
      MultiplyBlock<kKind, kTogether>(row, column, sums.data());
    for (; row < rows; ++row) MultiplyBlock<kKind, 1>(row, column, sums.data());
  }
}

// A product of BF16 numbers has 16 bits and a sum near zero is exact, so neither can round up to the least
// normal number, and flushing the host's results is enough.
template <TileMultiplier::Kind kKind, size_t kRows>
void TileMultiplier::MultiplyBlock(size_t row, size_t column, uint32_t* sums) const {
  const size_t pitch = PaddedLanes(size_);
  const size_t terms = kKind == Kind::kIntegers ? kExactTerms : size_;
  for (size_t first = 0; first < size_; first += terms) {
    std::array<std::array<float, kBlockLanes>, kRows> block = {};
    for (size_t k = first; k < std::min(first + terms, size_); ++k) {
      const float* weights = &weights_[(k * pitch) + column];
#pragma GCC unroll 4
      for (size_t r = 0; r < kRows; ++r) {
        const float input = x_[((row + r) * pitch) + k];
#pragma omp simd
        for (size_t c = 0; c < kBlockLanes; ++c) {
          const float product = input * weights[c];
          block[r][c] =
              kKind == Kind::kFlushedBf16 ? Flush(block[r][c] + Flush(product)) : block[r][c] + product;
        }
      }
    }
    for (size_t r = 0; r < kRows; ++r) {
      uint32_t* sum = &sums[((row + r) * pitch) + column];
#pragma omp simd
      for (size_t c = 0; c < kBlockLanes; ++c)
        sum[c] = kKind == Kind::kIntegers ? sum[c] + static_cast<int32_t>(block[r][c]) : AsBits(block[r][c]);
    }
  }
}

}  // namespace vtpu::reference
