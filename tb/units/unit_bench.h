// Runs instructions on the units' RTL and on the ISA model's unit functions, and compares all that they
// write.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "sw/isa/chip_config.h"
#include "sw/isa/instruction.h"
#include "tb/harness/axi_memory.h"
#include "tb/harness/buffer_model.h"
#include "tb/harness/harness.h"

namespace vtpu::tb {

// `tiny` has floating point. `odd` has an array of 7, two memory ports and the least of most else.
inline constexpr std::array<std::string_view, 2> kChips = {"tiny", "odd"};

using Operations = std::vector<isa::Operation>;

class UnitBench {
 public:
  // Only `unit` runs in the RTL, or for `matrix`, `weights` too. The other units' instructions run on the
  // model alone, to set the scene. The buffer, the accumulators and a window of four pages start as junk.
  UnitBench(std::string_view chip, isa::Unit unit, uint64_t seed, Pace pace = Pace::kStalling);
  ~UnitBench();

  // Runs and checks the instructions, and returns the cycles until the last had finished.
  int64_t Run(const Operations& operations);
  // Runs and checks a random program for the unit. Returns how many instructions the RTL ran.
  int RunRandomProgram(int length);

  // Queues the instructions for the RTL alone, unchecked.
  void Start(const Operations& operations);
  // Stops the units as a fault or an abort does, waits for the bus, and lets them go again.
  void Abort();

  // Gives the unit each fault that tests/random knows for it, and checks the cause and the word.
  // Returns how many there were.
  int RunFaults();

  // The cycles that the unit has reported as spent so.
  int64_t CyclesIn(isa::Activity activity) const;

  const isa::ChipConfig& chip() const;
  Harness& harness();
  BufferModel& buffer();
  AxiMemory& memory();

 private:
  class Parts;
  std::unique_ptr<Parts> parts_;
};

// What one more of something costs with no stalls, whatever the latencies are: `make(chip, n)` gives
// instructions that do it n times. The results are checked too.
double CyclesForEach(std::string_view chip, isa::Unit unit,
                     const std::function<Operations(const isa::ChipConfig&, int)>& make);

}  // namespace vtpu::tb
