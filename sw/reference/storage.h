// The chip's storage, and the way in which a unit reaches it.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "sw/isa/operand_file.h"
#include "sw/reference/address_set.h"
#include "sw/reference/machine.h"
#include "sw/reference/tile.h"

namespace vtpu::reference {

// Whatever is undefined at the start of a program holds junk.
struct Storage : Contents {
  Storage(isa::ChipConfig config, SparseMemory& device_memory, const Launch& launched,
          const MachineOptions& options);

  // `address` is a device address. Traps where the bus would answer with an error.
  void CheckBus(uint64_t address, uint64_t bytes) const;

  isa::ChipConfig chip;
  SparseMemory& memory;
  uint64_t memory_bytes;
  Launch launch;
  Listener* listener;

  std::deque<Tile> weight_fifo;
  std::array<isa::OperandFile, isa::kUnits> operands;
};

inline constexpr int kSpaces = 3;

// What one instruction has read and written so far, by isa::Space.
struct Touched {
  std::array<AddressSet, kSpaces> reads;
  std::array<AddressSet, kSpaces> writes;
};

// Traps on an access out of range, records the others, and finds the races within an instruction.
class Port {
 public:
  Port(Storage& storage, isa::Unit unit) : storage_(storage), unit_(unit) {}

  Storage& storage() const { return storage_; }
  const isa::ChipConfig& chip() const { return storage_.chip; }
  const Touched& touched() const { return touched_; }

  // Starts on the instruction at `word`.
  void Begin(uint32_t word);

  std::span<const std::byte> ReadBuffer(uint32_t address, uint64_t bytes);
  std::span<std::byte> WriteBuffer(uint32_t address, uint64_t bytes);
  std::span<const uint32_t> ReadSums(uint32_t row);
  std::span<uint32_t> WriteSums(uint32_t row);
  // These give the device address of a run in the window.
  uint64_t ReadWindow(uint32_t offset, uint64_t bytes);
  uint64_t WriteWindow(uint32_t offset, uint64_t bytes);

  // Callers fill a write's bytes after they ask for it. So the listener hears of it at the next write, or
  // here.
  void ReportWrite();

 private:
  struct Written {
    isa::Space space;
    Range range;
  };

  void Touch(isa::Space space, Range range, bool writes);
  void RefuseOverlap(isa::Space space, Range range, bool earlier_writes, bool writes) const;

  Storage& storage_;
  isa::Unit unit_;
  uint32_t word_ = 0;
  Touched touched_;
  std::optional<Written> unreported_;
};

}  // namespace vtpu::reference
