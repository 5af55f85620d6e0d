// The ISA model, run only as far as it takes to say what a unit of the RTL should do next.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <vector>

#include "sw/reference/machine.h"

namespace vtpu::compare {

struct Write {
  isa::Space space = isa::Space::kBuffer;
  uint32_t address = 0;
  std::vector<std::byte> bytes;

  uint64_t end() const { return uint64_t{address} + bytes.size(); }
};

// One run of one program. A request that the model cannot reach gets nothing, and machine() then says why.
class Shadow final : reference::Listener {
 public:
  Shadow(const isa::ChipConfig& chip, SparseMemory& memory, const reference::Launch& launch,
         reference::MachineOptions options);

  // How long the RTL has run. No unit gets much further than it could in that time, so an endless loop that
  // only the model takes cannot hang the comparison.
  void set_cycle(uint64_t cycle) { cycle_ = cycle; }

  // The word of the unit's next instruction to start.
  std::optional<uint32_t> TakeStart(isa::Unit unit);

  // These three are of the unit's oldest unfinished instruction. The first gives up to `bytes` of what it
  // writes at `address`, if that comes next. Loads and stores write each byte once, so theirs may come in any
  // order.
  std::optional<Write> TakeWrite(isa::Unit unit, isa::Space space, uint32_t address, size_t bytes);
  const Write* NextWrite(isa::Unit unit);
  bool TakeFinish(isa::Unit unit);

  // Runs to the end of the program, or to the first instruction that has not been taken, whose unit it gives.
  std::optional<isa::Unit> Halt();
  // Runs on for a limited time and keeps nothing, to see whether a fault or a race comes.
  void RunOn();

  const reference::Machine& machine() const { return machine_; }
  const std::array<uint64_t, isa::kUnits>& marks() const { return marks_; }
  // The most that the model's lead has taken of the host's memory, for one unit.
  size_t peak_bytes() const { return peak_bytes_; }

 private:
  // What a unit has done on the model, and not yet on the RTL.
  struct Lead {
    std::deque<uint32_t> starts;
    std::deque<std::optional<Write>> writes;  // Nothing stands for the end of an instruction.
    size_t bytes = 0;                         // That `writes` takes.
    uint64_t steps = 0;
  };

  void OnIssue(isa::Unit unit, uint32_t word) override;
  void OnWrite(isa::Unit unit, isa::Space space, uint32_t address, std::vector<std::byte> bytes) override;
  void OnFinish(isa::Unit unit) override;

  Lead& lead(isa::Unit unit) { return leads_[static_cast<size_t>(unit)]; }
  void Append(isa::Unit unit, std::optional<Write> write);
  bool HasTime(const Lead& lead) const;
  bool Step(isa::Unit unit, bool overfill = false);
  bool StepAll(size_t most_bytes);
  bool Advance(isa::Unit unit);
  bool Reach(isa::Unit unit, size_t write);

  std::array<Lead, isa::kUnits> leads_;
  std::array<uint64_t, isa::kUnits> marks_ = {};
  uint64_t cycle_ = 0;
  size_t peak_bytes_ = 0;
  bool keeps_ = true;
  reference::Machine machine_;
};

}  // namespace vtpu::compare
