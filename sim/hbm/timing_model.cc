#include "sim/hbm/timing_model.h"

#include <algorithm>
#include <bit>

namespace vtpu::hbm {

TimingModel::TimingModel(const MemoryDescription& memory)
    : memory_(memory),
      channel_shift_(std::countr_zero<unsigned>(memory.row_bytes)),
      bank_shift_(channel_shift_ + std::countr_zero<unsigned>(memory.channels)),
      row_shift_(bank_shift_ + std::countr_zero<unsigned>(memory.banks_per_channel())),
      channels_(memory.channels, Channel(memory, completions_)) {}

void TimingModel::Submit(Cycle now, uint64_t address, bool is_write, uint32_t tag) {
  ++(is_write ? counters_.writes : counters_.reads);
  if (memory_.ideal) {
    completions_.push_back({tag, now + memory_.least_latency()});
    return;
  }
  const auto row = static_cast<uint32_t>(address >> row_shift_);
  const auto bank = static_cast<uint8_t>((address >> bank_shift_) & (memory_.banks_per_channel() - 1));
  channels_[ChannelOf(address)].Submit(now, {tag, row, bank, is_write});
}

std::span<const Completion> TimingModel::RunUntil(Cycle end) {
  for (Channel& channel : channels_) channel.RunUntil(end);
  reported_.clear();
  reported_.swap(completions_);
  return reported_;
}

void TimingModel::Restart(Cycle now) {
  counters_ = counters();
  channels_ = std::vector(memory_.channels, Channel(memory_, completions_, now));
}

bool TimingModel::HasRoom(uint64_t address, bool is_write) const {
  return channels_[ChannelOf(address)].HasRoom(is_write);
}

Cycle TimingModel::NextStep() const {
  return std::ranges::min_element(channels_, {}, &Channel::next_step)->next_step();
}

Cycle TimingModel::DataEnd() const {
  return std::ranges::max_element(channels_, {}, &Channel::data_end)->data_end();
}

Counters TimingModel::counters() const {
  Counters counters = counters_;
  for (const Channel& channel : channels_) counters.row_hits += channel.row_hits();
  return counters;
}

}  // namespace vtpu::hbm
