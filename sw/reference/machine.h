// The ISA model: docs/isa.md as a program. It gives the chip's results, but knows nothing of cycles.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sw/isa/chip_config.h"
#include "sw/reference/report.h"
#include "sw/reference/wire.h"
#include "sw/support/sparse_memory.h"

namespace vtpu::reference {

// What the host writes to the control registers before `start`.
struct Launch {
  uint32_t program_address = 0;
  uint32_t program_words = 0;
  uint32_t window_address = 0;
  uint32_t window_bytes = 0;
  uint32_t argument = 0;

  // The member that the register at this offset holds, or null.
  uint32_t* Setting(uint32_t offset);
};

// The chip's RAMs. They are undefined at the start of a program, and in fact hold what the last one left.
struct Contents {
  explicit Contents(const isa::ChipConfig& chip);  // All zeros.

  std::vector<std::byte> buffer;
  std::vector<uint32_t> accumulators;
  std::vector<uint32_t> vector_registers;  // By register, slot and lane.
  std::vector<uint32_t> tables;            // By entry and lane. A lane has its own until it is defined.

  bool operator==(const Contents&) const = default;
};

// Told of every `run`, `read` and `write` instruction.
class Listener {
 public:
  virtual ~Listener() = default;

  // The sequencer has passed it on, which may be long before the unit starts it.
  virtual void OnIssue(isa::Unit unit, uint32_t word) = 0;
  // The address is that of a byte: in the buffer, in the accumulators, or in the window.
  virtual void OnWrite(isa::Unit unit, isa::Space space, uint32_t address, std::vector<std::byte> bytes) = 0;
  virtual void OnFinish(isa::Unit unit) = 0;
};

struct MachineOptions {
  uint64_t junk_seed = 1;                     // Decides what undefined state holds.
  uint64_t memory_bytes = uint64_t{1} << 32;  // Device addresses from here on answer with a bus error.
  const Contents* contents = nullptr;         // Copied, in place of junk.
  Listener* listener = nullptr;
  LinkEnds links = {};
};

enum class State : uint8_t { kRunning, kDone, kFaulted, kRaced };

// One run of one program. To abort it, destroy it.
class Machine {
 public:
  // `memory` holds the program and the window, and must outlive the machine.
  Machine(const isa::ChipConfig& chip, SparseMemory& memory, const Launch& launch,
          const MachineOptions& options = {});
  ~Machine();

  // Goes on until the program stops, can only wait for its links, or has done about `work`. A word is one
  // unit of work, and so is a short row; a unit takes the host some tens of nanoseconds.
  State Run(int64_t work);
  int64_t work_done() const;

  // Bit l: the program cannot end without the neighbour on link l. Only the pod can tell that it waits in
  // vain, and then stops it with a fault.
  int32_t awaited_links() const;
  void GiveUp(isa::Fault cause, isa::Link link);

  // Lets one unit take a word, or do one iteration, or a few if there is no listener. False if it has to
  // wait, or the program has stopped. Only Run() finds a deadlock. With `overfill`, the sequencer does not
  // wait for room in a queue.
  bool Step(isa::Unit unit, bool overfill = false);

  State state() const;
  const Contents& contents() const;

  // What stopped the program, if the state is kFaulted or kRaced.
  const std::optional<Fault>& fault() const;
  const std::optional<Race>& race() const;

  // The sequencer's word; after a fault, the word at fault.
  uint32_t program_counter() const;

  // The units that have made marks since the last call, oldest first.
  std::vector<isa::Unit> TakeMarks();

 private:
  class Core;
  std::unique_ptr<Core> core_;
};

}  // namespace vtpu::reference
