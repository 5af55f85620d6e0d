#pragma once

#include <memory>

#include "sw/cli/job.h"

namespace vtpu::cli {

// `--wave` and the options that limit it. Null if none is given.
std::unique_ptr<Inspector> InspectWave(const Job& job, const RunOptions& options, Destinations& destinations);

}  // namespace vtpu::cli
