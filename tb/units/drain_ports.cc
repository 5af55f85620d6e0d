#include "tb/units/drain_ports.h"

#include <algorithm>

namespace vtpu::tb {

bool DrainPort::Granted() {
  if (!pins_.valid || !pins_.granted) return false;
  due_.emplace_back(harness.cycle() + kLatency, pins_.row);
  return true;
}

std::span<const uint32_t> DrainPort::DueSums() const {
  return std::span(accumulators_).subspan(due_.front().second * pins_.sums.size(), pins_.sums.size());
}

void DrainModel::Drive() {
  pins_.granted = !stalls_.Next();
  if (IsDue()) {
    std::ranges::copy(DueSums(), pins_.sums.begin());
    due_.pop_front();
  } else {
    std::ranges::fill(pins_.sums, harness.dice().Bits());
  }
}

void DrainChecker::Unsettle(uint32_t begin, uint32_t end) {
  due_.clear();  // Their expected sums may be gone.
  for (uint32_t row = begin; row < end; ++row) {
    settled_.erase(row);
    changed_.insert(row);
  }
}

void DrainChecker::CheckChangedRows() {
  checking_ = true;
  harness.RunUntil("the accumulators", [this] { return changed_.empty(); });
  checking_ = false;
  harness.Run(kLatency);
}

void DrainChecker::Drive() {
  const std::set<uint32_t>& rows = checking_ ? changed_ : settled_;
  pins_.valid = !rows.empty() && !stalls_.Next();
  pins_.row = harness.dice().Below(accumulators_.size() / pins_.sums.size());
  if (pins_.valid) pins_.row = *rows.lower_bound(std::min(pins_.row, *rows.rbegin()));
}

void DrainChecker::Sample() {
  if (IsDue()) {
    const std::span<const uint32_t> expected = DueSums();
    for (size_t column = 0; column < expected.size(); ++column) {
      harness.Require(pins_.sums[column] == expected[column],
                      "accumulator row {}, column {}: expected {:#010x}, got {:#010x}", due_.front().second,
                      column, expected[column], pins_.sums[column]);
    }
    due_.pop_front();
  }
  if (Granted() && checking_) settled_.insert(changed_.extract(pins_.row));
}

}  // namespace vtpu::tb
