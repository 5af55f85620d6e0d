#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

namespace vtpu::reference {

// The addresses from `begin` up to, but not including, `end`.
struct Range {
  uint64_t begin = 0;
  uint64_t end = 0;

  bool operator==(const Range&) const = default;
};

// The addresses that one instruction has touched. It is a paged bitmap, so that a row costs a few machine
// instructions, and so that rows join into long ranges in whatever order a loop nest visits them.
class AddressSet {
 public:
  void Insert(Range range) {
    hull_ = {std::min(hull_.begin, range.begin), std::max(hull_.end, range.end)};
    // Rows that follow each other, or come again, stay one range until another comes.
    if (range.begin >= latest_.begin && range.begin <= latest_.end) {
      latest_.end = std::max(latest_.end, range.end);
    } else {
      Mark(std::exchange(latest_, range));
    }
  }

  // From the lowest member up to the highest. It ends at 0 if there is none.
  Range hull() const { return hull_; }

  // A quick test, which Find() need follow only if it passes.
  bool Spans(Range range) const { return range.begin < hull_.end && range.end > hull_.begin; }

  // The lowest member within `range`.
  std::optional<uint64_t> Find(Range range) const;

  // The members, as the fewest ranges, in rising order.
  std::vector<Range> Ranges() const;

  void Clear();

 private:
  static constexpr uint64_t kPageWords = 64;
  using Page = std::array<uint64_t, kPageWords>;

  // The bits of a word of the bitmap that lie in `range`, which must reach that word.
  static uint64_t Mask(uint64_t word, Range range) {
    const uint64_t below = std::max(range.begin, word * 64) - word * 64;
    const uint64_t above = word * 64 + 64 - std::min(range.end, word * 64 + 64);
    return (~uint64_t{0} << below) & (~uint64_t{0} >> above);
  }

  void Mark(Range range) {
    for (uint64_t word = range.begin / 64; word * 64 < range.end; ++word) {
      const uint64_t page = word / kPageWords;
      if (page >= pages_.size() || !pages_[page]) AddPage(page);
      (*pages_[page])[word % kPageWords] |= Mask(word, range);
    }
  }

  void AddPage(uint64_t page);

  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<uint64_t> used_pages_;
  Range latest_;  // Members that the bitmap may lack.
  Range hull_ = {UINT64_MAX, 0};
};

}  // namespace vtpu::reference
