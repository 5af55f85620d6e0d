#include "sw/compare/shadow.h"

#include <algorithm>
#include <utility>

namespace vtpu::compare {
namespace {

using isa::Unit;

constexpr size_t kMostLeadBytes = 1 << 20;
constexpr size_t kEntryBytes = 64;  // A write costs about this much beside its bytes.
// The RTL takes a cycle for each word and iteration, and the model at most three steps.
constexpr uint64_t kStepsPerCycle = 4;
constexpr uint64_t kSpareSteps = 1 << 20;

reference::MachineOptions With(reference::Listener* listener, reference::MachineOptions options) {
  options.listener = listener;
  return options;
}

}  // namespace

Shadow::Shadow(const isa::ChipConfig& chip, SparseMemory& memory, const reference::Launch& launch,
               reference::MachineOptions options)
    : machine_(chip, memory, launch, With(this, options)) {}

std::optional<uint32_t> Shadow::TakeStart(Unit unit) {
  std::deque<uint32_t>& starts = lead(unit).starts;
  while (starts.empty()) {
    if (!Advance(Unit::kSequencer)) return std::nullopt;
  }
  const uint32_t word = starts.front();
  starts.pop_front();
  return word;
}

std::optional<Write> Shadow::TakeWrite(Unit unit, isa::Space space, uint32_t address, size_t bytes) {
  Lead& ahead = lead(unit);
  const bool any_order = unit == Unit::kLoad || unit == Unit::kStore;
  for (size_t i = 0; (i == 0 || any_order) && Reach(unit, i); ++i) {
    std::optional<Write>& entry = ahead.writes[i];
    if (!entry) break;
    const Write& run = *entry;
    const bool fits = any_order ? address >= run.address && address < run.end() : address == run.address;
    if (run.space != space || !fits) continue;

    const auto first = run.bytes.begin() + (address - run.address);
    const auto last = first + std::min<ptrdiff_t>(bytes, run.bytes.end() - first);
    Write taken = {space, address, {first, last}};
    Write before = {space, run.address, {run.bytes.begin(), first}};
    Write after = {space, static_cast<uint32_t>(taken.end()), {last, run.bytes.end()}};
    ahead.bytes -= kEntryBytes + taken.bytes.size();
    auto place = ahead.writes.erase(ahead.writes.begin() + i);
    for (Write* rest : {&after, &before}) {
      if (rest->bytes.empty()) continue;
      place = ahead.writes.insert(place, std::move(*rest));
      ahead.bytes += kEntryBytes;
    }
    return taken;
  }
  return std::nullopt;
}

const Write* Shadow::NextWrite(Unit unit) {
  if (!Reach(unit, 0)) return nullptr;
  const std::optional<Write>& next = lead(unit).writes.front();
  return next ? &*next : nullptr;
}

bool Shadow::TakeFinish(Unit unit) {
  if (!Reach(unit, 0) || lead(unit).writes.front()) return false;
  lead(unit).writes.pop_front();
  lead(unit).bytes -= kEntryBytes;
  return true;
}

std::optional<Unit> Shadow::Halt() {
  do {
    for (size_t unit = 0; unit < leads_.size(); ++unit) {
      if (!leads_[unit].starts.empty()) return static_cast<Unit>(unit);
    }
  } while (Advance(Unit::kSequencer));
  return std::nullopt;
}

void Shadow::RunOn() {
  keeps_ = false;
  leads_ = {};
  while (StepAll(0) || Advance(Unit::kSequencer)) {
  }
}

void Shadow::OnIssue(Unit unit, uint32_t word) {
  if (keeps_) lead(unit).starts.push_back(word);
}

void Shadow::OnWrite(Unit unit, isa::Space space, uint32_t address, std::vector<std::byte> bytes) {
  // The RTL takes a long run a beat at a time, and each time the rest is copied.
  constexpr size_t kPieceBytes = 1024;
  if (bytes.size() <= kPieceBytes) return Append(unit, Write{space, address, std::move(bytes)});
  for (size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    const auto first = bytes.begin() + at;
    Append(unit, Write{space,
                       static_cast<uint32_t>(address + at),
                       {first, first + std::min(kPieceBytes, bytes.size() - at)}});
  }
}

void Shadow::OnFinish(Unit unit) { Append(unit, std::nullopt); }

void Shadow::Append(Unit unit, std::optional<Write> write) {
  if (!keeps_) return;
  Lead& ahead = lead(unit);
  ahead.bytes += kEntryBytes + (write ? write->bytes.size() : 0);
  ahead.writes.push_back(std::move(write));
  peak_bytes_ = std::max(peak_bytes_, ahead.bytes);
}

bool Shadow::HasTime(const Lead& lead) const { return lead.steps < kStepsPerCycle * cycle_ + kSpareSteps; }

bool Shadow::Step(Unit unit, bool overfill) {
  if (!HasTime(lead(unit)) || !machine_.Step(unit, overfill)) return false;
  ++lead(unit).steps;
  for (const Unit marker : machine_.TakeMarks()) ++marks_[static_cast<size_t>(marker)];
  return true;
}

// Of the units whose lead is no larger.
bool Shadow::StepAll(size_t most_bytes) {
  bool moved = false;
  for (size_t unit = 0; unit < leads_.size(); ++unit) {
    if (leads_[unit].bytes <= most_bytes) moved |= Step(static_cast<Unit>(unit));
  }
  return moved;
}

// Whatever `unit` waits for has already happened on the RTL, so it is mostly enough to move the units that
// have no lead. But the RTL's queues hold a few more words than the model's, and to make room for those, a
// unit may have to finish an instruction early. If that is a long one, the queue grows instead.
bool Shadow::Advance(Unit unit) {
  if (Step(unit) || StepAll(0) || StepAll(kMostLeadBytes)) return true;
  if (machine_.state() != reference::State::kRunning) return false;
  const auto is_held = [&](const Lead& lead) { return lead.bytes > kMostLeadBytes || !HasTime(lead); };
  if (std::ranges::any_of(leads_, is_held))
    return Step(Unit::kSequencer, /*overfill=*/true) || StepAll(SIZE_MAX);
  machine_.Run(1);  // Nothing can move, so this describes the deadlock.
  return false;
}

bool Shadow::Reach(Unit unit, size_t write) {
  while (lead(unit).writes.size() <= write) {
    if (!Advance(unit)) return false;
  }
  return true;
}

}  // namespace vtpu::compare
