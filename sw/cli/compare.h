#pragma once

#include <memory>

#include "sw/cli/job.h"

namespace vtpu::cli {

// Null without --compare.
std::unique_ptr<Inspector> InspectComparison(const Job& job, const RunOptions& options);

}  // namespace vtpu::cli
