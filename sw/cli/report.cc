#include "sw/cli/report.h"

#include <fmt/core.h>

#include "sw/cli/table.h"
#include "sw/support/printable.h"
#include "sw/support/short_name.h"

namespace vtpu::cli {

void PrintLayers(const isa::Program& program, const Profile& profile, std::FILE* console) {
  const bool timed = !profile.layer_cycles.empty();
  std::vector<Row> rows = {{"Layer", "Operator", "MACs", "Bytes"}};
  if (timed) rows[0].insert(rows[0].end(), {"Cycles", "MXU"});
  for (size_t i = 0; i < program.layers.size(); ++i) {
    const isa::Layer& layer = program.layers[i];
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
  fmt::print(console, "\n");
}

void PrintSummary(const Report& report, std::FILE* console) {
  const auto& [program, device, profile] = report;
  fmt::print(console, "{} sample{} on {} ({}) in {:.2f} s", Grouped(profile.samples),
             profile.samples == 1 ? "" : "s", device.chip, profile.timed ? "RTL" : "ISA model",
             profile.host_seconds);
  if (!profile.timed) return fmt::print(console, "\n");

  const Counters& counters = profile.counters;
  fmt::print(console, ", simulated at {:.0f} kHz{}\n", counters.cycles / profile.host_seconds / 1e3,
             device.stress_seed ? " with random stalls" : "");
  const uint64_t cycles = counters.cycles / profile.samples;
  fmt::print(console, "Each: {} cycles ({:.1f} us at {:g} MHz), ", Grouped(cycles),
             cycles / device.memory.chip_clock_mhz, device.memory.chip_clock_mhz);
  if (program.macs > 0) {
    fmt::print(console, "MXU utilization {}, ",
               Percent(MxuUtilization(program.macs * profile.samples, counters.cycles, program.chip)));
  }
  fmt::print(console, "{} bytes read, {} written\n", Grouped(counters.bytes_read / profile.samples),
             Grouped(counters.bytes_written / profile.samples));
}

}  // namespace vtpu::cli
