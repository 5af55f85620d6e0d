#include "sw/reference/address_set.h"

#include <bit>

namespace vtpu::reference {

std::optional<uint64_t> AddressSet::Find(Range range) const {
  std::optional<uint64_t> in_latest;
  if (const uint64_t first = std::max(range.begin, latest_.begin); first < std::min(range.end, latest_.end)) {
    in_latest = range.end = first;
  }
  for (uint64_t word = range.begin / 64; word * 64 < range.end; ++word) {
    const uint64_t page = word / kPageWords;
    if (page >= pages_.size() || !pages_[page]) continue;
    const uint64_t found = (*pages_[page])[word % kPageWords] & Mask(word, range);
    if (found != 0) return word * 64 + std::countr_zero(found);
  }
  return in_latest;
}

std::vector<Range> AddressSet::Ranges() const {
  std::vector<uint64_t> sorted_pages = used_pages_;
  std::sort(sorted_pages.begin(), sorted_pages.end());
  std::vector<Range> ranges;
  for (const uint64_t page : sorted_pages) {
    for (uint64_t word = 0; word < kPageWords; ++word) {
      // Adding the lowest set bit carries through the lowest run of ones, which clears it.
      for (uint64_t bits = (*pages_[page])[word]; bits != 0; bits &= bits + (bits & -bits)) {
        const int first = std::countr_zero(bits);
        const uint64_t begin = (page * kPageWords + word) * 64 + first;
        if (ranges.empty() || ranges.back().end != begin) ranges.push_back({begin, begin});
        ranges.back().end += std::countr_one(bits >> first);
      }
    }
  }
  if (latest_.begin == latest_.end) return ranges;

  // The latest range takes in those that it touches.
  const auto first = std::ranges::lower_bound(ranges, latest_.begin, {}, &Range::end);
  const auto end = std::ranges::upper_bound(ranges, latest_.end, {}, &Range::begin);
  Range joined = latest_;
  if (first < end) joined = {std::min(joined.begin, first->begin), std::max(joined.end, std::prev(end)->end)};
  ranges.insert(ranges.erase(first, end), joined);
  return ranges;
}

void AddressSet::Clear() {
  for (const uint64_t page : used_pages_) pages_[page].reset();
  used_pages_.clear();
  latest_ = {};
  hull_ = {UINT64_MAX, 0};
}

void AddressSet::AddPage(uint64_t page) {
  if (page >= pages_.size()) pages_.resize(page + 1);
  pages_[page] = std::make_unique<Page>();
  used_pages_.push_back(page);
}

}  // namespace vtpu::reference
