#include "tb/units/oracle.h"

#include <utility>
#include <variant>

#include "sw/reference/units.h"

namespace vtpu::tb {

Oracle::Oracle(const isa::ChipConfig& chip, uint64_t seed, std::function<void(reference::Range)> on_sums)
    : storage_(chip, memory_, {}, {.junk_seed = seed}), on_sums_(std::move(on_sums)) {
  for (int unit = 0; unit < isa::kUnits; ++unit) {
    queues_.emplace_back(reference::Port(storage_, static_cast<isa::Unit>(unit)));
  }
}

void Oracle::Take(const isa::Word& word) {
  if (word.opcode == isa::Opcode::kSet) {
    storage_.operands[static_cast<int>(word.unit)][word.operand] = word.value;
    return;
  }
  Queue& queue = queues_[static_cast<int>(word.unit)];
  std::visit(
      [&]<typename T>(const T& operation) {
        if constexpr (isa::LoopNest<T>) queue.tasks.push_back(reference::Execute(operation, queue.port));
      },
      Operation(word.unit));
  for (bool worked = true; std::exchange(worked, false);) {
    for (Queue& each : queues_) worked |= Advance(each);
  }
}

isa::Operation Oracle::Operation(isa::Unit unit) const {
  return isa::FromOperands(unit, storage_.operands[static_cast<int>(unit)]);
}

bool Oracle::Advance(Queue& queue) {
  bool worked = false;
  while (!queue.tasks.empty() && queue.tasks.front().Resume() != reference::kBlocked) {
    worked = true;
    if (!queue.tasks.front().done()) continue;
    const auto& sums = queue.port.touched().writes[static_cast<int>(isa::Space::kAccumulators)];
    for (const reference::Range rows : sums.Ranges()) on_sums_(rows);
    queue.port.Begin(0);
    queue.tasks.pop_front();
  }
  return worked;
}

void Oracle::SetWindow(std::span<const std::byte> bytes) {
  storage_.launch.window_bytes = bytes.size();
  memory_.Write(0, bytes);
}

std::vector<std::byte> Oracle::Window() const {
  std::vector<std::byte> bytes(storage_.launch.window_bytes);
  memory_.Read(0, bytes);
  return bytes;
}

}  // namespace vtpu::tb
