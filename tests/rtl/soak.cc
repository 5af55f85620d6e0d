// Runs many random programs on the RTL, and says what they met. docs/verification.md has the method.
#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "tests/rtl/chips.h"
#include "tests/rtl/runs.h"

namespace vtpu {
namespace {

struct Campaign {
  std::string chip;
  uint32_t first = 0;
  uint32_t count = 1;
  bool damaged = false;
};

// Most are short, as a program's start and end have the most to go wrong for their cycles.
int LengthOf(uint32_t seed) { return seed / 2 % 16 == 15 ? 100 : 1 + static_cast<int>(seed / 2 % 24); }

std::string Check(const Campaign& campaign, uint32_t seed, Tally& tally) {
  try {
    return (campaign.damaged ? CheckDamagedProgram : CheckLegalProgram)(campaign.chip, seed, LengthOf(seed),
                                                                        tally);
  } catch (const Error& error) {
    return error.what();
  }
}

int Run(const Campaign& campaign) {
  Tally tally;
  int failures = 0;
  for (uint32_t seed = campaign.first; seed < campaign.first + campaign.count && failures < 3; ++seed) {
    const std::string failure = Check(campaign, seed, tally);
    if (failure.empty()) continue;
    ++failures;
    fmt::print("{}\nTo repeat it: soak {} --first {}{}\n\n", failure, campaign.chip, seed,
               campaign.damaged ? " --damaged" : "");
  }
  fmt::print("{}: {} failed, {} halted", campaign.chip, failures, tally.halts);
  if (!campaign.damaged) fmt::print(" in {} cycles", tally.cycles);
  if (tally.time_outs > 0) fmt::print(", {} stopped", tally.time_outs);
  for (size_t cause = 0; cause < tally.faults.size(); ++cause) {
    if (tally.faults[cause] > 0) fmt::print(", {} {}", tally.faults[cause], isa::kNames<isa::Fault>[cause]);
  }
  fmt::print("\n");
  return failures == 0 ? 0 : 1;
}

}  // namespace
}  // namespace vtpu

// NOLINTNEXTLINE(bugprone-exception-escape): the runtime's own message will do.
int main(int argc, char** argv) {
  vtpu::Campaign campaign;
  CLI::App app("Holds the RTL against the ISA model on random programs.");
  app.add_option("CHIP", campaign.chip)->required()->check(CLI::IsMember(vtpu::RtlChips()));
  app.add_option("--first", campaign.first, "The first seed");
  app.add_option("--count", campaign.count, "Of programs");
  app.add_flag("--damaged", campaign.damaged, "Changes a few words of each at random");
  CLI11_PARSE(app, argc, argv);
  return Run(campaign);
}
