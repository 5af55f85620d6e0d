#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "sim/hbm/channel.h"
#include "sim/hbm/counters.h"
#include "sim/hbm/memory_description.h"

namespace vtpu::hbm {

// Says when each 64-byte request is answered. It holds no data, and knows nothing of SystemC.
class TimingModel {
 public:
  explicit TimingModel(const MemoryDescription& memory);
  TimingModel(const TimingModel&) = delete;

  // `now` never decreases, and is never before the `end` of an earlier RunUntil().
  void Submit(Cycle now, uint64_t address, bool is_write, uint32_t tag);

  // Simulates the cycles before `end`, and returns the completions that have become certain since the last
  // call, in no order. Those still to come are at `end` + least_latency() or later. The result is valid until
  // the next call.
  std::span<const Completion> RunUntil(Cycle end);

  // Closes all rows, and times the refreshes from `now`. Every request must have been answered.
  void Restart(Cycle now);

  // Whether a request would enter its channel's queue at once. Submit() takes it either way.
  bool HasRoom(uint64_t address, bool is_write) const;

  // The first cycle in which there may be work, or kNever.
  Cycle NextStep() const;
  // When the last burst so far leaves the data bus.
  Cycle DataEnd() const;
  Counters counters() const;

 private:
  size_t ChannelOf(uint64_t address) const { return (address >> channel_shift_) & (channels_.size() - 1); }

  MemoryDescription memory_;
  // An address holds, from the top: row, bank group, bank, channel, and the place in the row.
  int channel_shift_;
  int bank_shift_;
  int row_shift_;

  std::vector<Channel> channels_;
  std::vector<Completion> completions_;
  std::vector<Completion> reported_;
  Counters counters_;
};

}  // namespace vtpu::hbm
