// Chooses whose turn it is, among the kernels of a chain.
#pragma once

#include <array>

#include "sw/compiler/plan/tiling.h"
#include "sw/isa/instruction.h"

namespace vtpu::compiler {

// A turn computes one tile of a kernel's output, with its whole reduction. Turns come in the order in which
// they are estimated to start, so no unit's queue fills with work that must wait while another's is empty.
// Whatever the estimates, a block is read only once it is written, and overwritten only once it is read.
class Interleaver {
 public:
  Interleaver(const Chain& chain, const Tilings& tilings, const isa::ChipConfig& chip);

  // None once all kernels have finished.
  std::optional<size_t> NextTurn();

 private:
  struct Progress {
    isa::Unit unit = {};
    int64_t blocks = 1;
    int64_t turns_per_block = 1;
    int64_t cycles = 0;  // For which a turn holds the unit.
    int64_t drain = 0;   // Until its results are in the buffer, after that.
    int64_t slots = 0;   // For the blocks of its output.
    std::vector<size_t> writers;
    std::vector<size_t> readers;
    int64_t turns = 0;
    std::vector<int64_t> finished;  // When each block was.
  };

  // None if the kernel is done, or must wait for another's turn.
  std::optional<int64_t> Start(const Progress& kernel) const;

  std::vector<Progress> kernels_;
  std::array<int64_t, isa::kUnits> free_at_ = {};
};

}  // namespace vtpu::compiler
