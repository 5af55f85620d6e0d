// The ISA model's unit functions, fed with `set` and `run` words.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "sw/isa/instruction.h"
#include "sw/reference/storage.h"
#include "sw/reference/task.h"

namespace vtpu::tb {

class Oracle {
 public:
  // `on_sums` is told of the accumulator rows that each instruction has written.
  Oracle(const isa::ChipConfig& chip, uint64_t seed, std::function<void(reference::Range)> on_sums);

  // Runs as far as the weight FIFO lets it.
  void Take(const isa::Word& word);

  // What a `run` word would make the unit do now.
  isa::Operation Operation(isa::Unit unit) const;

  void SetWindow(std::span<const std::byte> bytes);
  std::vector<std::byte> Window() const;
  std::vector<std::byte>& buffer() { return storage_.buffer; }
  const std::vector<uint32_t>& accumulators() const { return storage_.accumulators; }

 private:
  struct Queue {
    reference::Port port;
    std::deque<reference::Task> tasks;
  };

  // Returns whether it did any work.
  bool Advance(Queue& queue);

  SparseMemory memory_;
  reference::Storage storage_;
  std::deque<Queue> queues_;  // By unit.
  std::function<void(reference::Range)> on_sums_;
};

}  // namespace vtpu::tb
