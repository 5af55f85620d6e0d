#include "sw/cli/report.h"

#include <fmt/core.h>

#include "sw/cli/table.h"
#include "sw/support/printable.h"
#include "sw/support/short_name.h"

namespace vtpu::cli {
namespace {

void PrintCounters(const Report& report, double clock_mhz, std::FILE* console) {
  const isa::Program& program = report.program;
  const Counters& counters = report.profile.counters;
  const int64_t samples = report.profile.samples;
  const uint64_t cycles = counters.cycles / samples;
  fmt::print(console, "Each: {} cycles ({:.1f} us at {:g} MHz), ", Grouped(cycles), cycles / clock_mhz,
             clock_mhz);
  if (program.macs > 0) {
    fmt::print(console, "MXU utilization {}, ",
               Percent(MxuUtilization(program.macs * samples, counters.cycles, program.chip)));
  }
  fmt::print(console, "{} bytes read, {} written\n", Grouped(counters.bytes_read / samples),
             Grouped(counters.bytes_written / samples));
}

void PrintLink(const Profile& profile, const BoardFacts& facts, std::FILE* console) {
  constexpr double kBitsPerByte = 10;
  const auto [bytes, seconds] = profile.upload;
  const char* const note = facts.is_virtual ? ", in simulated time" : "";
  fmt::print(console, "Uploaded once: {} bytes in {:.3f} s ({} of the line rate){}\n", Grouped(bytes),
             seconds, Percent(kBitsPerByte * bytes / seconds / facts.baud), note);
  fmt::print(console, "Samples a second: {:.2f} on the chip alone, {:.2f} with the link{}\n",
             static_cast<double>(profile.samples) * facts.clock_hz / profile.counters.cycles,
             profile.samples / profile.host_seconds, note);
  if (profile.retries != 0) fmt::print(console, "Retries on the link: {}\n", Grouped(profile.retries));
}

}  // namespace

void PrintLayers(const isa::Program& program, const Profile& profile, std::FILE* console) {
  const bool timed = !profile.layer_cycles.empty();
  std::vector<Row> rows = {{"Layer", "Operator", "MACs", "Bytes"}};
  if (timed) rows[0].insert(rows[0].end(), {"Cycles", "MXU"});
  for (size_t i = 0; i < program.layers.size(); ++i) {
    const isa::Layer& layer = program.layers[i];
    if (layer.macs == 0 && layer.memory_bytes == 0 && layer.words == 0 && !layer.marked_by) continue;
    Row& row = rows.emplace_back(Row{Shortened(Printable(layer.name)), Printable(layer.op),
                                     Grouped(layer.macs), Grouped(layer.memory_bytes)});
    if (!timed) continue;
    const uint64_t cycles = profile.layer_cycles[i];
    row.push_back(Grouped(cycles / profile.samples));
    if (layer.macs == 0 || cycles == 0) continue;
    row.push_back(Percent(MxuUtilization(layer.macs * profile.samples, cycles, program.chip)));
  }
  if (rows.size() == 1) return;
  PrintTable(console, rows, 2);
  if (const size_t idle = program.layers.size() + 1 - rows.size(); idle > 0) {
    fmt::print(console, "and {} with no work of their own\n", Grouped(idle));
  }
  fmt::print(console, "\n");
}

void PrintSummary(const Report& report, std::FILE* console) {
  const auto& [program, device, profile, board] = report;
  const std::string samples =
      fmt::format("{} sample{}", Grouped(profile.samples), profile.samples == 1 ? "" : "s");
  if (board) {
    fmt::print(console, "{} on {}\n", samples, Describe(board->facts));
    PrintCounters(report, board->facts.clock_hz / 1e6, console);
    return PrintLink(profile, board->facts, console);
  }
  fmt::print(console, "{} on {} ({}) in {:.2f} s", samples, device.chip, profile.timed ? "RTL" : "ISA model",
             profile.host_seconds);
  if (profile.jobs > 1) fmt::print(console, " by {} jobs", profile.jobs);
  if (!profile.timed) return fmt::print(console, "\n");
  fmt::print(console, ", simulated at {:.0f} kHz{}\n", profile.counters.cycles / profile.host_seconds / 1e3,
             device.stress_seed ? " with random stalls" : "");
  PrintCounters(report, device.memory.chip_clock_mhz, console);
}

}  // namespace vtpu::cli
