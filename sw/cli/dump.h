#pragma once

#include <memory>

#include "sw/cli/job.h"

namespace vtpu::cli {

// Null without --dump, whose folder must be among the destinations already.
std::unique_ptr<Inspector> InspectTensors(const Job& job, const RunOptions& options,
                                          Destinations& destinations);

}  // namespace vtpu::cli
