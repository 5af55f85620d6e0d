// Loop nests, cursors and guards.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "sw/isa/units.h"

namespace vtpu::reference {

// The active lanes of a row, from `begin` up to `end`. Guards only ever cut at the two ends.
struct Lanes {
  int begin = 0;
  int end = 0;

  int count() const { return end - begin; }
  bool empty() const { return begin == end; }
};

// `for (Iteration at(counts, position_bits); at; ++at)` walks a nest.
class Iteration {
 public:
  explicit Iteration(const isa::Counts& counts, int position_bits = 32)
      : counts_(counts), spare_bits_(32 - position_bits) {
    while (depth_ > 1 && counts_[depth_ - 1] == 1) --depth_;
  }

  // At the start of a nest that has only a loop 0.
  Iteration Line(int count) const {
    Iteration line = *this;
    line.counts_[0] = count;
    line.index_[0] = 0;
    line.depth_ = 1;
    line.begun_ = 0;
    return line;
  }

  explicit operator bool() const { return !finished_; }

  void operator++() {
    for (int loop = 0; loop < depth_; ++loop) {
      if (++index_[loop] < counts_[loop]) {
        begun_ |= 1U << loop;
        return;
      }
      index_[loop] = 0;
      begun_ &= ~(1U << loop);
    }
    finished_ = true;
  }

  int index(int loop) const { return index_[loop]; }

  // Whether every loop with a bit in `loops` is at index 0, or at its last index.
  bool First(uint32_t loops) const { return (begun_ & loops) == 0; }
  bool Last(uint32_t loops) const {
    for (int loop = 0; loop < depth_; ++loop) {
      if ((loops >> loop & 1) != 0 && index_[loop] != counts_[loop] - 1) return false;
    }
    return true;
  }

  // Of a cursor or a guard.
  uint32_t Position(const auto& cursor) const { return Narrow(WholePosition(cursor)); }

  // Of a `memory` cursor, which has 32 bits on every chip.
  uint32_t WholePosition(const auto& cursor) const {
    uint32_t position = cursor.base.offset;
    for (int loop = 0; loop < depth_; ++loop)
      position += static_cast<uint32_t>(index_[loop]) * cursor.strides[loop];
    return position;
  }

  bool Applies(const isa::Guard& guard) const { return Narrow(guard.limit.offset) >= 0; }

  // A negative position is a large unsigned one, and fails too.
  bool Passes(const isa::Guard& guard) const {
    return !Applies(guard) || Position(guard) < static_cast<uint32_t>(Narrow(guard.limit.offset));
  }

  // Those of the first `lanes` that pass a lane guard.
  Lanes Clip(int lanes, const isa::Guard& guard) const {
    const int32_t limit = Narrow(guard.limit.offset);
    if (limit < 0) return {0, lanes};
    const int64_t position = static_cast<int32_t>(Position(guard));
    const auto lane = [&](int64_t at) {
      return static_cast<int>(std::clamp<int64_t>(at - position, 0, lanes));
    };
    return {lane(0), lane(limit)};
  }

 private:
  int32_t Narrow(uint32_t bits) const { return static_cast<int32_t>(bits << spare_bits_) >> spare_bits_; }

  isa::Counts counts_;
  int spare_bits_;
  std::array<int32_t, isa::kMaxLoops> index_ = {};
  int depth_ = isa::kMaxLoops;  // The loops from here on run once.
  uint32_t begun_ = 0;          // Bit d: loop d is past index 0.
  bool finished_ = false;
};

// Of the row that `weights` or `matrix` reads.
Lanes ActiveLanes(const auto& nest, const Iteration& at) {
  return at.Passes(nest.guard0) && at.Passes(nest.guard1) ? at.Clip(nest.lanes, nest.columns) : Lanes{};
}

inline Lanes ActiveLanes(const isa::Vector& vector, const isa::StreamFormat& format, const Iteration& at) {
  if (format.guarded && !(at.Passes(vector.guard0) && at.Passes(vector.guard1))) return {};
  if (format.splat) return {0, 1};
  return format.clipped ? at.Clip(vector.lanes, vector.columns) : Lanes{0, vector.lanes};
}

}  // namespace vtpu::reference
