#pragma once

#include <memory>

#include "sw/cli/job.h"

namespace vtpu::cli {

// Each is null without its option.
std::unique_ptr<Inspector> InspectTimeline(const Job& job, const RunOptions& options,
                                           Destinations& destinations);
std::unique_ptr<Inspector> InspectReports(const Job& job, const RunOptions& options,
                                          Destinations& destinations);

}  // namespace vtpu::cli
