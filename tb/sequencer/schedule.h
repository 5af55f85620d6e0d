// What a program must hand to each unit, and what its semaphores allow to happen when.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <span>
#include <vector>

#include "sw/isa/instruction.h"
#include "tb/harness/harness.h"

namespace vtpu::tb {

// It passes each `sync` as early as the rules allow, and so is never behind the RTL. Whatever the RTL does
// that is not yet allowed here breaks an order.
class Schedule {
 public:
  // Runs the scalar words on `buffer`, up to the `halt` or to word `stop`.
  Schedule(Harness& harness, std::span<const uint64_t> words, uint32_t argument,
           std::vector<std::byte> buffer, uint32_t stop);

  // What the RTL does with a unit. Each fails unless it is what comes next.
  void Set(int unit, int operand, uint32_t value);
  void Start(int unit);
  void Finish(int unit);

  bool complete();
  const std::vector<std::byte>& final_buffer() const { return buffer_; }
  const std::array<int, isa::kUnits>& marks() const { return marks_; }

 private:
  struct Item {
    isa::Word word;  // With its register added.
    uint32_t pc;
    int syncs_before;  // Of the sequencer's own.
  };

  // Returns the next word's number.
  uint32_t Execute(isa::Word word, uint32_t pc);
  bool MayBegin(int unit) const;
  Item Begin(int unit);
  Item BeginNext(int unit, isa::Opcode opcode);
  void PassSyncs();

  Harness& harness_;
  std::array<uint32_t, isa::kScalarRegisters> registers_ = {};
  std::vector<std::byte> buffer_;
  std::array<int, isa::kUnits> marks_ = {};
  std::array<std::deque<Item>, isa::kUnits> queues_;
  std::array<std::deque<int32_t>, isa::kUnits> owed_;  // The signals of each unfinished instruction.
  std::array<std::array<int, isa::kUnits>, isa::kUnits> semaphores_ = {};  // By giver, then taker.
  int syncs_passed_ = 0;
};

}  // namespace vtpu::tb
