// `--chips`, and the options that go with it.
#pragma once

#include <functional>
#include <optional>

#include "sw/cli/commands.h"
#include "sw/cli/job.h"

namespace vtpu::cli {

// Runs the command, unless mpirun has started this process to simulate chips for another. Sets `flags.ranks`.
ExitStatus OnHostRank(PodFlags& flags, const std::function<ExitStatus()>& command);

// Both throw InputError. The second gives nothing without --chips.
PodOptions ChoosePod(const PodFlags& flags, Backend backend);
std::optional<PodOptions> ChoosePod(const RunOptions& options);

// A program that uses its links runs on every chip, so a lone sample is given to each. Returns how many
// samples the job then has.
int64_t FitSamplesToPod(Job& job, int64_t given, std::optional<int64_t> limit);

}  // namespace vtpu::cli
