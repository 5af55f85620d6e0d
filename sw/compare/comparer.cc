#include "sw/compare/comparer.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace vtpu::compare {
namespace {

namespace registers = isa::registers;
using isa::Space;
using isa::Unit;

Space SpaceOf(sim::Storage storage) {
  if (storage == sim::Storage::kBuffer) return Space::kBuffer;
  return storage == sim::Storage::kMemory ? Space::kMemory : Space::kAccumulators;
}

Side Writes(Space space, uint32_t address, std::span<const std::byte> bytes) {
  return {"writes", Place{space, address}, {bytes.begin(), bytes.end()}};
}

}  // namespace

Comparer::Comparer(isa::ChipConfig chip, reference::Contents contents, uint64_t memory_bytes)
    : chip_(std::move(chip)), contents_(std::move(contents)), memory_bytes_(memory_bytes) {}

void Comparer::OnHostWrite(uint32_t address, std::span<const std::byte> bytes) {
  if (comparing_) memory_.Write(address, bytes);
}

void Comparer::OnRegisterWrite(uint32_t offset, uint32_t value) {
  if (!shadow_) {
    if (uint32_t* const setting = launch_.Setting(offset)) *setting = value;
  } else if (offset == registers::kCommand && isa::Command::Unpack(value).abort) {
    if (lone_fault_) model_fault_ = shadow_->machine().fault();
    comparing_ = false;
    shadow_.reset();
  }
}

// The driver reads the status until the program has ended, and after a fault its cause and then its word.
void Comparer::OnRegisterRead(uint32_t offset, uint32_t value) {
  if (!shadow_) return;
  shadow_->set_cycle(cycle_);
  if (offset == registers::kFault) rtl_fault_ = isa::FaultReport::Unpack(value);
  if (offset == registers::kStatus && isa::Status::Unpack(value).done) {
    CompareHalt();
  } else if (offset == registers::kProgramCounter && rtl_fault_ && rtl_fault_->cause != isa::Fault::kNone) {
    CompareFault(*rtl_fault_, value);
  } else {
    return;
  }
  shadow_.reset();
}

void Comparer::OnProgramStart() {
  if (!comparing_) return;
  shadow_ = std::make_unique<Shadow>(
      chip_, memory_, launch_,
      reference::MachineOptions{.memory_bytes = memory_bytes_, .contents = &contents_});
  marks_ = {};
  cycle_ = 0;
}

void Comparer::OnStart(uint64_t cycle, Unit unit, uint32_t word) {
  if (!Follows(cycle)) return;
  unfinished(unit).push_back(word);
  const std::optional<uint32_t> expected = shadow_->TakeStart(unit);
  if (expected == word || (!expected && ModelHasFailed())) return;
  Differ(Kind::kOrder, unit, word, {"starts this instruction"},
         {expected ? fmt::format("starts the one at word {} instead", *expected)
                   : "has no more for this unit to start"});
}

void Comparer::OnWrite(uint64_t cycle, Unit unit, sim::Storage storage, uint32_t address,
                       std::span<const std::byte> bytes) {
  const Space space = SpaceOf(storage);
  if (space == Space::kMemory) address -= launch_.window_address;
  while (!bytes.empty() && Follows(cycle)) {
    if (const std::optional<Write> expected = shadow_->TakeWrite(unit, space, address, bytes.size())) {
      CompareBytes(unit, *expected, bytes.first(expected->bytes.size()));
      address += expected->bytes.size();
      bytes = bytes.subspan(expected->bytes.size());
    } else if (!ModelHasFailed()) {
      Differ(Kind::kWrite, unit, OldestWord(unit), Writes(space, address, bytes), ModelsNextWrite(unit));
    }
  }
}

void Comparer::OnFinish(uint64_t cycle, Unit unit) {
  if (!Follows(cycle)) return;
  if (shadow_->TakeFinish(unit) && !unfinished(unit).empty()) {
    unfinished(unit).pop_front();
    ++totals_.instructions;
  } else if (shadow_->NextWrite(unit) || !ModelHasFailed()) {
    Differ(Kind::kWrite, unit, OldestWord(unit), {"finishes the instruction"}, ModelsNextWrite(unit));
  }
}

uint32_t Comparer::OldestWord(Unit unit) {
  return unfinished(unit).empty() ? shadow_->machine().program_counter() : unfinished(unit).front();
}

bool Comparer::Follows(uint64_t cycle) {
  if (!comparing_ || !shadow_) return false;
  cycle_ = cycle;
  shadow_->set_cycle(cycle);
  return true;
}

void Comparer::CompareBytes(Unit unit, const Write& expected, std::span<const std::byte> actual) {
  size_t at = std::ranges::mismatch(actual, expected.bytes).in1 - actual.begin();
  totals_.bytes += at;
  if (at == actual.size()) return;
  if (expected.space == Space::kAccumulators) at -= at % sizeof(uint32_t);
  const uint32_t address = expected.address + at;
  Differ(Kind::kValue, unit, OldestWord(unit), Writes(expected.space, address, actual.subspan(at)),
         Writes(expected.space, address, std::span(expected.bytes).subspan(at)));
}

Side Comparer::ModelsNextWrite(Unit unit) {
  const Write* const next = shadow_->NextWrite(unit);
  return next ? Writes(next->space, next->address, next->bytes) : Side{"has nothing to write here"};
}

// If the model has stopped with a race or a fault, that ends the comparison. The RTL may be some cycles from
// the same fault.
bool Comparer::ModelHasFailed() {
  const reference::Machine& machine = shadow_->machine();
  if (const std::optional<reference::Race>& race = machine.race()) {
    Differ(Kind::kRace, race->second.unit, race->second.word, {"does not look for races"},
           {"finds a race: " + ToString(*race)});
  } else if (const std::optional<reference::Fault>& fault = machine.fault()) {
    Differ(Kind::kFault, fault->unit, fault->word, {"goes on to the end of the program"},
           {fmt::format("stops with the fault '{}': {}", Name(fault->cause), fault->reason)});
    lone_fault_ = std::exchange(difference_, std::nullopt);
  }
  return !comparing_;
}

void Comparer::Differ(Kind kind, Unit unit, uint32_t word, Side rtl, Side model) {
  comparing_ = false;
  Difference difference = {kind, totals_.programs, cycle_, unit, word, std::move(rtl), std::move(model)};
  // A race shows only when both of its instructions have finished.
  shadow_->RunOn();
  const std::optional<reference::Race>& race = shadow_->machine().race();
  if (race && kind != Kind::kRace) difference.race = ToString(*race);
  difference_ = std::move(difference);
}

void Comparer::CompareHalt() {
  const reference::Machine& machine = shadow_->machine();
  for (size_t unit = 0; unit < unfinished_.size() && comparing_; ++unit) {
    if (unfinished_[unit].empty()) continue;
    Differ(Kind::kOrder, static_cast<Unit>(unit), unfinished_[unit].front(),
           {"halts before this instruction has finished"}, {"finishes it first"});
  }
  if (const std::optional<Unit> unit = comparing_ ? shadow_->Halt() : std::nullopt) {
    Differ(Kind::kOrder, *unit, shadow_->TakeStart(*unit).value_or(0), {"halts"},
           {"starts this instruction"});
  }
  if (comparing_ && !ModelHasFailed() && machine.state() != reference::State::kDone) {
    Differ(Kind::kOrder, Unit::kSequencer, machine.program_counter(), {"halts"}, {"is still running"});
  }
  for (size_t unit = 0; unit < marks_.size() && comparing_; ++unit) {
    if (marks_[unit] == shadow_->marks()[unit]) continue;
    const auto made = [](uint64_t marks) {
      return Side{fmt::format("has made {} marks in this unit", marks)};
    };
    Differ(Kind::kOrder, static_cast<Unit>(unit), machine.program_counter(), made(marks_[unit]),
           made(shadow_->marks()[unit]));
  }
  if (lone_fault_) difference_ = lone_fault_;
  if (!comparing_) return;
  ++totals_.programs;
  totals_.most_lead_bytes = std::max(totals_.most_lead_bytes, shadow_->peak_bytes());
  contents_ = machine.contents();
}

void Comparer::CompareFault(isa::FaultReport fault, uint32_t word) {
  if (comparing_) shadow_->RunOn();
  if (comparing_ && !ModelHasFailed()) {
    Differ(Kind::kFault, fault.unit, word, {fmt::format("stops with the fault '{}'", Name(fault.cause))},
           {"has no fault"});
  }
  if (!difference_) model_fault_ = shadow_->machine().fault();
}

}  // namespace vtpu::compare
