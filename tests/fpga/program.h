// The program that the plain Verilog and the netlists run, and what it must have done.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "tests/random/programs.h"

namespace vtpu {

class EveryUnitsProgram {
 public:
  explicit EveryUnitsProgram(const isa::ChipConfig& chip)
      : chip_(chip), program_(random_programs::LegalProgram(chip, /*seed=*/1, {.length = 30})) {}

  // The window is at address 0, and the code follows it.
  uint32_t code_address() const { return WholePages(program_.window.size()); }

  std::vector<std::byte> Memory() const {
    const auto code = std::as_bytes(std::span(program_.words));
    std::vector<std::byte> memory = program_.window;
    memory.resize(code_address() + WholePages(code.size()));
    std::ranges::copy(code, memory.begin() + code_address());
    return memory;
  }

  // Offsets and values.
  std::vector<std::pair<uint32_t, uint32_t>> StartingWrites() const {
    using namespace isa::registers;
    return {{kInterruptEnable, isa::Events{.done = true, .faulted = true}.Pack()},
            {kProgramAddress, code_address()},
            {kProgramWords, program_.words.size()},
            {kWindowAddress, 0},
            {kWindowBytes, program_.window.size()},
            {kArgument, program_.argument},
            {kCommand, isa::Command{.start = true}.Pack()}};
  }

  // Of each unit's busy cycles, then of the status and the cycles.
  static std::vector<uint32_t> CheckedOffsets() {
    using namespace isa::registers;
    std::vector<uint32_t> offsets;
    for (int word = 0; word < kActivitiesCount; word += kActivitiesCount / isa::kUnits) {
      offsets.push_back(kActivities + (word + static_cast<int>(isa::Activity::kBusy)) * sizeof(uint32_t));
    }
    offsets.insert(offsets.end(), {kStatus, kCycles});
    return offsets;
  }

  // Takes the memory after the run, and the values at CheckedOffsets(). The links have no neighbour to work
  // with.
  void ExpectCorrect(std::span<const std::byte> memory, const std::vector<uint32_t>& values) const {
    for (int unit = 0; chip_.activity_counters && unit < static_cast<int>(isa::Unit::kSend); ++unit) {
      if (!chip_.Has(static_cast<isa::Unit>(unit))) continue;
      EXPECT_GT(values.at(unit), 0) << Name(static_cast<isa::Unit>(unit)) << " never worked";
    }
    EXPECT_EQ(values.at(isa::kUnits), isa::Status{.done = true}.Pack());
    const std::vector<std::byte> expected = RunOnModel(chip_, program_).window;
    EXPECT_EQ(Difference(program_, expected, memory.first(expected.size())), "");
    fmt::print("{} words ran in {} cycles.\n", program_.words.size(), values.back());
  }

 private:
  static uint32_t WholePages(size_t bytes) {
    return (bytes + isa::kPageBytes - 1) / isa::kPageBytes * isa::kPageBytes;
  }

  isa::ChipConfig chip_;
  random_programs::TestProgram program_;
};

}  // namespace vtpu
