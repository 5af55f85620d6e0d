#include "sw/cli/job.h"

#include "sw/cli/progress_line.h"
#include "sw/runtime/processes.h"

namespace vtpu::cli {
namespace {

struct Enough : std::exception {};

Executable Upload(Device& device, const isa::Program& program) {
  ProgressLine line;
  return {device, program, [&](uint64_t sent, uint64_t bytes) { line.ShowUpload(sent, bytes); }};
}

// None if the samples must follow each other on one chip.
std::optional<int> Jobs(const Job& job, const RunOptions& options, const sim::Watchers& watchers) {
  if (job.board || watchers.recorder != nullptr || !watchers.observers.empty()) return std::nullopt;
  if (job.device.stress_seed) return std::nullopt;  // Each copy would stall in the same way.
  // A hand-written program may read what the last sample left in memory.
  if (job.program.front_end == "assembly") return options.jobs;
  return options.jobs.value_or(UsableCores());
}

}  // namespace

std::optional<RunResult> RunJob(const Job& job, const RunOptions& options, const sim::Watchers& watchers,
                                const std::function<bool(const Progress&)>& enough) {
  DeviceOptions device_options = job.device;
  device_options.watchers = watchers;
  Device device = OpenDevice(device_options);
  Executable executable = Upload(device, job.program);

  Deadline deadline = DefaultDeadline(job.program);
  if (options.max_cycles) deadline.cycles = *options.max_cycles;
  if (options.timeout_seconds) deadline.host_time.emplace(*options.timeout_seconds);
  ProgressLine line;
  const auto observer = [&](const Progress& progress) {
    line.Show(progress);
    if (enough && enough(progress)) throw Enough();
  };
  try {
    return RunSamples(executable, job.inputs,
                      {options.limit, deadline, observer, Jobs(job, options, watchers)});
  } catch (const Enough&) {
    return std::nullopt;
  } catch (const Timeout& timeout) {
    if (options.max_cycles || options.timeout_seconds) throw;
    throw Timeout("{}. To let it run longer, use --max-cycles", timeout.what());
  }
}

void RequireRtl(const Job& job, std::string_view option) {
  if (job.device.backend != Backend::kRtl) {
    throw InputError("{} looks inside the RTL, so it cannot be used with --backend {}", option,
                     Name(job.device.backend));
  }
}

}  // namespace vtpu::cli
