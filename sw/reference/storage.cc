#include "sw/reference/storage.h"

#include <algorithm>
#include <cstring>
#include <random>
#include <utility>

#include "sw/reference/trap.h"

namespace vtpu::reference {
namespace {

using isa::Space;
using isa::Unit;

// A large buffer repeats its junk, as drawing all of it would take longer than most programs.
void FillWithJunk(std::span<std::byte> bytes, std::mt19937& random) {
  constexpr size_t kPeriod = 16381;  // A prime, so that no usual stride meets the same junk again.
  const std::span<std::byte> drawn = bytes.first(std::min(bytes.size(), kPeriod));
  for (std::byte& byte : drawn) byte = static_cast<std::byte>(random());
  for (size_t at = kPeriod; at < bytes.size(); at += kPeriod) {
    std::memcpy(&bytes[at], drawn.data(), std::min(kPeriod, bytes.size() - at));
  }
}

}  // namespace

Contents::Contents(const isa::ChipConfig& chip)
    : buffer(chip.buffer_bytes),
      accumulators(size_t{1} * chip.accumulator_rows * chip.array),
      vector_registers(isa::kVectorRegisters * isa::kVectorSlots * chip.vector_lanes),
      tables(isa::kTableEntries * chip.table_lanes) {}

Storage::Storage(isa::ChipConfig config, SparseMemory& device_memory, const Launch& launched,
                 const MachineOptions& options)
    : Contents(options.contents ? *options.contents : Contents(config)),
      chip(std::move(config)),
      memory(device_memory),
      memory_bytes(options.memory_bytes),
      launch(launched),
      listener(options.listener) {
  std::mt19937 random(options.junk_seed ^ options.junk_seed >> 32);
  if (!options.contents) {
    FillWithJunk(buffer, random);
    for (std::vector<uint32_t>* words : {&accumulators, &vector_registers, &tables}) {
      FillWithJunk(std::as_writable_bytes(std::span(*words)), random);
    }
  }
  for (isa::OperandFile& file : operands) {
    for (isa::Value& operand : file) operand = static_cast<int32_t>(random());
  }
}

void Storage::CheckBus(uint64_t address, uint64_t bytes) const {
  if (address + bytes > memory_bytes) {
    throw Trap(isa::Fault::kBus, "there is no memory at device address {:#x}",
               std::max(address, memory_bytes));
  }
}

void Port::Begin(uint32_t word) {
  word_ = word;
  for (AddressSet& set : touched_.reads) set.Clear();
  for (AddressSet& set : touched_.writes) set.Clear();
}

std::span<const std::byte> Port::ReadBuffer(uint32_t address, uint64_t bytes) {
  Touch(Space::kBuffer, {address, address + bytes}, false);
  return std::span(storage_.buffer).subspan(address, bytes);
}

std::span<std::byte> Port::WriteBuffer(uint32_t address, uint64_t bytes) {
  Touch(Space::kBuffer, {address, address + bytes}, true);
  return std::span(storage_.buffer).subspan(address, bytes);
}

std::span<const uint32_t> Port::ReadSums(uint32_t row) {
  Touch(Space::kAccumulators, {row, row + uint64_t{1}}, false);
  return std::span(storage_.accumulators).subspan(size_t{row} * chip().array, chip().array);
}

std::span<uint32_t> Port::WriteSums(uint32_t row) {
  Touch(Space::kAccumulators, {row, row + uint64_t{1}}, true);
  return std::span(storage_.accumulators).subspan(size_t{row} * chip().array, chip().array);
}

uint64_t Port::ReadWindow(uint32_t offset, uint64_t bytes) {
  Touch(Space::kMemory, {offset, offset + bytes}, false);
  return uint64_t{storage_.launch.window_address} + offset;
}

uint64_t Port::WriteWindow(uint32_t offset, uint64_t bytes) {
  Touch(Space::kMemory, {offset, offset + bytes}, true);
  return uint64_t{storage_.launch.window_address} + offset;
}

void Port::Touch(Space space, Range range, bool writes) {
  if (space == Space::kBuffer && range.end > storage_.buffer.size()) {
    throw Trap(isa::Fault::kBufferRange, "bytes {} to {} are not all within the buffer's {}", range.begin,
               range.end - 1, storage_.buffer.size());
  }
  if (space == Space::kAccumulators && std::cmp_greater(range.end, chip().accumulator_rows)) {
    throw Trap(isa::Fault::kAccumulatorRange, "row {} is not among the {} accumulator rows", range.begin,
               chip().accumulator_rows);
  }
  if (space == Space::kMemory) {
    if (range.end > storage_.launch.window_bytes) {
      throw Trap(isa::Fault::kMemoryRange, "bytes {} to {} are not all within the window's {}", range.begin,
                 range.end - 1, storage_.launch.window_bytes);
    }
    storage_.CheckBus(storage_.launch.window_address + range.begin, range.end - range.begin);
  }

  if (!writes) {
    RefuseOverlap(space, range, true, false);
  } else if (unit_ == Unit::kLoad || unit_ == Unit::kStore) {
    RefuseOverlap(space, range, true, true);
  } else if (unit_ == Unit::kTranspose || unit_ == Unit::kActivate) {
    // All that `activate` reads from the buffer is its arrays, which it must not write to.
    RefuseOverlap(space, range, false, true);
  }
  (writes ? touched_.writes : touched_.reads)[static_cast<int>(space)].Insert(range);
  if (writes && storage_.listener) {
    ReportWrite();
    unreported_ = {space, range};
  }
}

void Port::ReportWrite() {
  if (!unreported_) return;
  const auto [space, range] = *unreported_;
  unreported_.reset();
  const uint64_t size = space == Space::kAccumulators ? chip().array * sizeof(uint32_t) : 1;
  const uint64_t address = range.begin * size;
  std::vector<std::byte> bytes((range.end - range.begin) * size);
  if (space == Space::kMemory) {
    storage_.memory.Read(storage_.launch.window_address + address, bytes);
  } else {
    const std::span<const std::byte> all =
        space == Space::kBuffer ? storage_.buffer : std::as_bytes(std::span(storage_.accumulators));
    std::memcpy(bytes.data(), &all[address], bytes.size());
  }
  storage_.listener->OnWrite(unit_, space, address, std::move(bytes));
}

void Port::RefuseOverlap(Space space, Range range, bool earlier_writes, bool writes) const {
  const AddressSet& earlier = (earlier_writes ? touched_.writes : touched_.reads)[static_cast<int>(space)];
  if (earlier.empty()) return;
  if (const std::optional<uint64_t> address = earlier.Find(range)) {
    throw RaceFound({space, *address, {unit_, word_, earlier_writes}, {unit_, word_, writes}});
  }
}

}  // namespace vtpu::reference
