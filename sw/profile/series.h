#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace vtpu::profile {

// Sums over bins of equal numbers of cycles. Bins double in width as a run goes on, so memory is bounded.
// `Bin` has `+=`.
template <typename Bin>
class Series {
 public:
  Series(size_t most_bins, int least_width_log2) : most_bins_(most_bins), width_log2_(least_width_log2) {}

  Bin& At(uint64_t cycle) {
    while (cycle >> width_log2_ >= most_bins_) Widen();
    const size_t index = cycle >> width_log2_;
    if (index >= bins_.size()) bins_.resize(index + 1);
    return bins_[index];
  }

  uint64_t width() const { return uint64_t{1} << width_log2_; }
  const std::vector<Bin>& bins() const { return bins_; }

 private:
  void Widen() {
    std::vector<Bin> wider((bins_.size() + 1) / 2);
    for (size_t i = 0; i < bins_.size(); ++i) wider[i / 2] += bins_[i];
    bins_ = std::move(wider);
    ++width_log2_;
  }

  size_t most_bins_;
  int width_log2_;
  std::vector<Bin> bins_;
};

}  // namespace vtpu::profile
