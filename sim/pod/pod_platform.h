// The simulated pod: chips, each with its own memory, the wires between them, and a host.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "sim/hbm/memory_description.h"
#include "sim/pod/link_options.h"
#include "sim/pod/ranks.h"
#include "sim/trace/probe.h"
#include "sw/driver/transport.h"

namespace vtpu::sim {

struct PodPlatformOptions {
  isa::ChipConfig chip;  // BuiltPresets() has its RTL, by its name.
  isa::PodShape shape;
  LinkOptions links;
  MemoryDescription memory;
  std::optional<uint32_t> stress_seed;  // Starts the chips at random, and stalls their buses.
  std::vector<Watchers> watchers;  // By chip, if there are any. Only those of rank 0's chips see anything.
  Ranks* ranks = nullptr;          // The others must be in ServePods(). They hold one pod at a time.
};

// One transport for each chip. Time is the pod's, so it passes for all when one advances or reads a register.
// A register's write takes none until then, so that the host can start all chips in one cycle. Throws
// InputError for options that do not fit together.
std::vector<std::unique_ptr<Transport>> OpenPodPlatform(const PodPlatformOptions& options);

// Simulates this rank's share of each pod that the host opens, until the host ends.
void ServePods(Ranks& ranks);

}  // namespace vtpu::sim
