// `vtpu bench`.
#include <fmt/core.h>
#include <sys/resource.h>

#include "sw/bench/product.h"
#include "sw/cli/commands.h"
#include "sw/cli/progress_line.h"
#include "sw/cli/table.h"

namespace vtpu::cli {
namespace {

std::vector<std::string> DefaultChips() {
  std::vector<std::string> chips = {"edge"};
  if (HasRtl("cloud")) chips.emplace_back("cloud");
  return chips;
}

uint64_t PeakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024 / 1'000'000;
}

}  // namespace

ExitStatus RunBench(const BenchOptions& options) {
  const double loop_rate = bench::ScalarLoopMacsPerSecond();
  std::vector<Row> rows = {
      {"Chip", "Result", "Cycles", "MXU", "Seconds", "kHz", "Million MAC/s", "Of the loop"}};
  bool all_right = true;
  for (const std::string& chip : options.chips.empty() ? DefaultChips() : options.chips) {
    Device device = OpenDevice({.chip = chip});
    ProgressLine line;
    const auto [profile, macs, right] =
        bench::RunProduct(device, options.size, [&](const Progress& progress) { line.Show(progress); });
    const uint64_t cycles = profile.counters.cycles;
    const double seconds = profile.host_seconds;
    rows.push_back({chip, right ? "right" : "WRONG", Grouped(cycles),
                    Percent(MxuUtilization(macs, cycles, device.chip())), fmt::format("{:.2f}", seconds),
                    fmt::format("{:.1f}", cycles / seconds / 1e3),
                    fmt::format("{:.1f}", macs / seconds / 1e6),
                    fmt::format("1/{:.2f}", loop_rate * seconds / macs)});
    all_right &= right;
  }
  fmt::print("An INT8 product of {0} x {0} x {0} on the RTL, with HBM2\n\n", options.size);
  PrintTable(stdout, rows, 2);
  fmt::print("\nA scalar C++ loop on this host: {:.1f} million MAC/s\n", loop_rate / 1e6);
  fmt::print("Peak memory: {} MB\n", PeakMegabytes());
  return all_right ? kDone : kDiffers;
}

}  // namespace vtpu::cli
