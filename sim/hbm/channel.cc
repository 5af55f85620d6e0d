#include "sim/hbm/channel.h"

#include <algorithm>
#include <bit>

namespace vtpu::hbm {
namespace {

void Postpone(Cycle& ready, Cycle until) { ready = std::max(ready, until); }

}  // namespace

Channel::Channel(const MemoryDescription& memory, std::vector<Completion>& completions, Cycle start)
    : timing_(memory.timing),
      least_latency_(memory.least_latency()),
      completions_(completions),
      banks_(memory.banks_per_channel()),
      groups_(memory.bank_groups),
      next_refresh_(start + timing_.refi) {
  for (int i = 0; i < std::ssize(banks_); ++i) banks_[i].group = i / memory.banks_per_group;
}

void Channel::Submit(Cycle now, Request request) {
  RunUntil(now);
  if (request.is_write && HasRoom(/*is_write=*/true)) AcknowledgeWrite(request, now);
  (request.is_write ? writes_ : reads_).push_back(request);
  next_step_ = now;
}

void Channel::Step(Cycle now) {
  if (now >= next_refresh_) CatchUpOnRefresh(now);
  next_step_ = IssueCommands(now);
  if (MoveRequestToBank(now)) next_step_ = now + 1;
}

// Issues at most one row command and one column command. Returns when to look again.
Cycle Channel::IssueCommands(Cycle now) {
  Cycle next = kNever;
  bool row_bus_taken = false;
  bool column_bus_taken = false;
  const int first = first_bank_;
  for (uint64_t left = std::rotr(busy_banks_, first); left != 0; left &= left - 1) {
    const int index = (first + std::countr_zero(left)) % 64;
    Bank& bank = banks_[index];
    const Command command = NextCommand(bank, now);
    next = std::min(next, command.ready);
    bool& bus_taken = command.action == Action::kAccess ? column_bus_taken : row_bus_taken;
    if (command.ready > now || bus_taken) continue;

    bus_taken = true;
    first_bank_ = index + 1;
    switch (command.action) {
      case Action::kActivate:
        Activate(bank, now);
        break;
      case Action::kPrecharge:
        Precharge(bank, now);
        break;
      case Action::kAccess:
        Access(bank, command.request, now);
        if (bank.queue.empty()) busy_banks_ &= ~(uint64_t{1} << index);
        break;
    }
  }
  return std::max(next, now + 1);
}

// The command of the oldest request that has a legal one now; failing that, the one that becomes legal first.
Channel::Command Channel::NextCommand(const Bank& bank, Cycle now) const {
  const BankGroup& group = groups_[bank.group];
  if (bank.open_row == kClosed) {
    return {Action::kActivate,
            std::max({bank.activate_ready, group.activate_ready, activate_windows_.front()})};
  }

  Command hit{Action::kAccess, kNever};
  for (size_t i = 0; i < bank.queue.size() && hit.ready > now; ++i) {
    const Request& request = bank.queue[i];
    if (request.row != bank.open_row) continue;
    const Cycle ready = std::max(bank.access_ready, request.is_write ? group.write_ready : group.read_ready);
    if (ready < hit.ready) hit = {Action::kAccess, ready, i};
  }

  // Only the oldest request may close the row, and it lets younger hits go first for a while.
  const bool may_close = bank.queue.front().row != bank.open_row &&
                         (hit.ready == kNever || bank.accesses >= kAccessesBeforeYielding);
  if (may_close && bank.precharge_ready <= std::max(now, hit.ready)) {
    return {Action::kPrecharge, bank.precharge_ready};
  }
  return hit;
}

// Moves the oldest request whose bank has room. Writes go in batches, as turning the data bus round is slow.
bool Channel::MoveRequestToBank(Cycle now) {
  if (writes_to_drain_ == 0 &&
      (!HasRoom(/*is_write=*/true) || (writes_.size() > kWritesHeldWhenIdle && busy_banks_ == 0))) {
    writes_to_drain_ = std::min(writes_.size(), kQueueDepth);
  }
  std::deque<Request>& queue = writes_to_drain_ > 0 ? writes_ : reads_;
  auto oldest = queue.begin();
  for (size_t seen = 0;; ++seen, ++oldest) {
    if (oldest == queue.end() || seen == kQueueDepth) return false;
    if (banks_[oldest->bank].queue.size() < kBankQueueDepth) break;
  }

  banks_[oldest->bank].queue.push_back(*oldest);
  busy_banks_ |= uint64_t{1} << oldest->bank;
  if (oldest == queue.begin()) {
    queue.pop_front();  // The usual case, and much quicker than erase().
  } else {
    queue.erase(oldest);
  }
  if (writes_to_drain_ > 0) {
    --writes_to_drain_;
    if (writes_.size() >= kQueueDepth) AcknowledgeWrite(writes_[kQueueDepth - 1], now);
  }
  return true;
}

// A write is done, for its sender, once it is in the queue. The answer takes as long as a read's data, so
// that every completion is known that far ahead.
void Channel::AcknowledgeWrite(const Request& write, Cycle now) {
  completions_.push_back({write.tag, now + least_latency_});
}

void Channel::Activate(Bank& bank, Cycle now) {
  bank.open_row = bank.queue.front().row;
  bank.accesses = 0;
  bank.access_ready = now + timing_.rcd;
  bank.precharge_ready = now + timing_.ras;
  for (BankGroup& group : groups_) {
    Postpone(group.activate_ready, now + (&group == &groups_[bank.group] ? timing_.rrd_l : timing_.rrd_s));
  }
  std::shift_left(activate_windows_.begin(), activate_windows_.end(), 1);
  activate_windows_.back() = now + timing_.faw;
}

void Channel::Precharge(Bank& bank, Cycle now) {
  bank.open_row = kClosed;
  bank.activate_ready = now + timing_.rp;
}

void Channel::Access(Bank& bank, size_t position, Cycle now) {
  const Request request = bank.queue[position];
  bank.queue.erase(bank.queue.begin() + position);
  if (bank.accesses++ > 0) ++row_hits_;

  data_end_ = now + (request.is_write ? timing_.cwl : timing_.cl) + timing_.burst;
  Postpone(bank.precharge_ready, request.is_write ? data_end_ + timing_.wr : now + timing_.rtp);
  for (BankGroup& group : groups_) {
    const bool same_group = &group == &groups_[bank.group];
    const Cycle same_direction = now + std::max(timing_.burst, same_group ? timing_.ccd_l : timing_.ccd_s);
    if (request.is_write) {
      Postpone(group.write_ready, same_direction);
      Postpone(group.read_ready, data_end_ + (same_group ? timing_.wtr_l : timing_.wtr_s));
    } else {
      Postpone(group.read_ready, same_direction);
      Postpone(group.write_ready, data_end_ + timing_.rtrs - timing_.cwl);
    }
  }
  if (!request.is_write) completions_.push_back({request.tag, data_end_});
}

// No command has issued since the refresh fell due, so its whole course can be worked out afterwards.
void Channel::CatchUpOnRefresh(Cycle now) {
  std::vector<Bank*> open_banks;
  for (Bank& bank : banks_) {
    if (bank.open_row != kClosed) open_banks.push_back(&bank);
  }
  std::ranges::sort(open_banks, {}, &Bank::precharge_ready);
  Cycle row_bus_free = next_refresh_;
  for (Bank* bank : open_banks) {
    Postpone(row_bus_free, bank->precharge_ready);
    Precharge(*bank, row_bus_free++);
  }

  // Of the refreshes that fell in a long idle spell, only the last can still delay anything.
  const Cycle last_due = now - (now - next_refresh_) % timing_.refi;
  Cycle start = last_due;
  for (const Bank& bank : banks_) Postpone(start, bank.activate_ready);
  for (Bank& bank : banks_) bank.activate_ready = start + timing_.rfc;
  next_refresh_ = last_due + timing_.refi;
}

}  // namespace vtpu::hbm
