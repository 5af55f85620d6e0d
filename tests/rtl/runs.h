// One seeded run of the RTL, from a random state and with unkind buses and links. Each returns what went
// wrong, or nothing.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "sw/driver/device.h"
#include "tests/random/programs.h"

namespace vtpu {

// What the runs have met.
struct Tally {
  uint64_t cycles = 0;
  std::array<int64_t, isa::kNames<isa::Fault>.size()> faults = {};
  int64_t halts = 0;
  int64_t time_outs = 0;
};

// The window takes the lowest free addresses.
random_programs::Outcome RunOnRtl(Device& device, const random_programs::TestProgram& program,
                                  const Deadline& deadline = {});

// A legal program must give the ISA model's bytes and marks. One that does not is shrunk, and listed.
std::string CheckLegalProgram(const std::string& chip, uint32_t seed, int length, Tally& tally);

// A damaged one must write nothing outside its window, and must not halt if the model finds a fault. It is
// stopped at a random cycle if it runs so long, and the chip must then run a legal program.
std::string CheckDamagedProgram(const std::string& chip, uint32_t seed, int length, Tally& tally);

}  // namespace vtpu
