// Holds the RTL against the ISA model as it runs: the order of each unit's instructions, all that each
// writes, and how the program ends. docs/debugging.md says more.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <memory>
#include <optional>
#include <span>

#include "sim/trace/observer.h"
#include "sw/compare/difference.h"
#include "sw/compare/shadow.h"
#include "sw/driver/transport.h"

namespace vtpu::compare {

struct Totals {
  int64_t programs = 0;  // That halted on both.
  uint64_t instructions = 0;
  uint64_t bytes = 0;          // Written.
  size_t most_lead_bytes = 0;  // See Shadow::peak_bytes().
};

// Watches one device from its opening, and learns its programs and memory from what the host does. It
// compares until the first difference, fault or abort, as the chip's state is unknown after those.
class Comparer final : public sim::ChipObserver {
 public:
  // `contents` is what the chip holds when it is opened.
  Comparer(isa::ChipConfig chip, reference::Contents contents, uint64_t memory_bytes = kAddressSpaceBytes);

  const std::optional<Difference>& difference() const { return difference_; }
  const Totals& totals() const { return totals_; }
  // If the RTL did not halt either. A program with several faults may meet another first on each.
  const std::optional<reference::Fault>& model_fault() const { return model_fault_; }

  sim::Interests interests() const override { return {.units = comparing_, .accesses = comparing_}; }
  void OnHostWrite(uint32_t address, std::span<const std::byte> bytes) override;
  void OnRegisterWrite(uint32_t offset, uint32_t value) override;
  void OnRegisterRead(uint32_t offset, uint32_t value) override;
  void OnProgramStart() override;
  void OnProgramEnd(uint64_t cycles) override { cycle_ = cycles; }
  void OnMark(uint64_t /*cycle*/, isa::Unit unit) override { ++marks_[static_cast<size_t>(unit)]; }
  void OnStart(uint64_t cycle, isa::Unit unit, uint32_t word) override;
  void OnFinish(uint64_t cycle, isa::Unit unit) override;
  void OnWrite(uint64_t cycle, isa::Unit unit, sim::Storage storage, uint32_t address,
               std::span<const std::byte> bytes) override;

 private:
  using Kind = Difference::Kind;

  std::deque<uint32_t>& unfinished(isa::Unit unit) { return unfinished_[static_cast<size_t>(unit)]; }
  uint32_t OldestWord(isa::Unit unit);
  bool Follows(uint64_t cycle);
  void CompareBytes(isa::Unit unit, const Write& expected, std::span<const std::byte> actual);
  Side ModelsNextWrite(isa::Unit unit);
  bool ModelHasFailed();
  void Differ(Kind kind, isa::Unit unit, uint32_t word, Side rtl, Side model);
  void CompareHalt();
  void CompareFault(isa::FaultReport fault, uint32_t word);

  isa::ChipConfig chip_;
  reference::Contents contents_;
  uint64_t memory_bytes_;
  SparseMemory memory_;
  reference::Launch launch_;
  bool comparing_ = true;

  // Of the program in hand. It has a shadow until the host has learnt how it ended.
  std::unique_ptr<Shadow> shadow_;
  std::array<std::deque<uint32_t>, isa::kUnits> unfinished_;
  std::array<uint64_t, isa::kUnits> marks_ = {};
  uint64_t cycle_ = 0;
  std::optional<isa::FaultReport> rtl_fault_;
  std::optional<Difference> lone_fault_;  // The model's, which is a difference if the RTL goes on to halt.

  std::optional<Difference> difference_;
  std::optional<reference::Fault> model_fault_;
  Totals totals_;
};

}  // namespace vtpu::compare
