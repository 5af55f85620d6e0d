// Seeded programs for holding a chip against the ISA model:
//
//   const TestProgram program = LegalProgram(chip, seed);
//   ... run program.words on program.window with program.argument ...
//   EXPECT_EQ(Difference(program, RunOnModel(chip, program).window, window), "");
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "sw/isa/chip_config.h"
#include "sw/isa/instruction.h"
#include "sw/reference/report.h"

namespace vtpu::random_programs {

// A stretch of the window that shows a result.
struct Exhibit {
  int64_t offset = 0;
  int64_t bytes = 0;
  std::string place;      // Where on the chip it comes from.
  size_t order = 0;       // Rises through the program.
  isa::Operation origin;  // What made it; `Halt` for the state at the end.
};

struct TestProgram {
  std::vector<uint64_t> words;
  std::vector<std::byte> window;  // Before the run. `window_bytes` must be exactly its size.
  uint32_t argument = 0;
  // If set, memory must answer with an error from this offset in the window on. It is the start of a page.
  std::optional<uint32_t> broken_from;
  std::vector<Exhibit> exhibits;
};

// The defaults cover the most. The rest is for narrowing a failure down.
struct Options {
  // The isa::Bit of each unit that gets random instructions. The sequencer's stands for scalar code, branches
  // and register operands, and `weights` and `matrix` come together. Whatever is chosen, plain loads and
  // stores bring data and results in and out, and plain `activate` instructions read the accumulators.
  int32_t units = ~0;
  int length = 100;  // Random steps. With the same seed, a shorter program makes the first steps of a longer.
  bool overlap = true;  // If not, each instruction waits for the one before.
  // For a chip whose east link leads to its own west, and its north to its south. If not, `send` and
  // `receive` only take part in semaphores.
  bool looped_links = false;
  std::set<int> skipped;  // Steps that are left out. The others change only where they used their results.
};

// It halts, has no race, depends on no undefined state, and makes no more marks than the chip can hold. Every
// write to the buffer or the accumulators is copied to the window before another instruction replaces it.
// Throws InputError for a chip whose buffer holds fewer than 16 rows.
TestProgram LegalProgram(const isa::ChipConfig& chip, uint64_t seed, const Options& options = {});

// It breaks one rule, while legal instructions are still under way. What it leaves in the window is
// undefined.
struct FaultyProgram {
  std::string name;
  TestProgram program;
  isa::Fault cause = isa::Fault::kNone;
  isa::Unit unit = isa::Unit::kSequencer;
  std::optional<uint32_t> word;  // None if the program counter cannot hold it.
};

// One for each rule that can be broken on this chip.
std::vector<FaultyProgram> FaultyPrograms(const isa::ChipConfig& chip, uint64_t seed);

// The same after words that give every operand a small value, so that none is undefined if its `set` is lost.
TestProgram Primed(TestProgram program, const isa::ChipConfig& chip, uint64_t seed);

// The same with a few words changed at random. It may do anything, and even halt.
TestProgram Damaged(TestProgram program, uint64_t seed);

// The least options with which the seed's program still fails: the fewest steps, then the fewest units, then
// no overlap.
Options Shrink(Options options, const std::function<bool(const Options&)>& fails);

struct Outcome {
  std::vector<std::byte> window;
  std::array<int, isa::kUnits> marks = {};  // How many each unit made. Their order depends on timing.
  std::optional<reference::Fault> fault;
  std::optional<reference::Race> race;
};

// The chip's links are looped. Throws DeviceError if the program does not stop.
Outcome RunOnModel(const isa::ChipConfig& chip, const TestProgram& program, uint64_t junk_seed = 1,
                   int64_t most_work = 1'000'000'000);

// Empty if the windows are equal. Otherwise it describes the earliest instruction whose result differs.
std::string Difference(const TestProgram& program, std::span<const std::byte> expected,
                       std::span<const std::byte> actual);

}  // namespace vtpu::random_programs
