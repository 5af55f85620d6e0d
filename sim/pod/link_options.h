// What the wires between the chips of a pod are like.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "sw/isa/chip_config.h"
#include "sw/isa/pod_shape.h"

namespace vtpu::sim {

struct LinkOfChip {
  int chip = 0;
  isa::Link link = isa::Link::kEast;

  bool operator==(const LinkOfChip&) const = default;
};

struct LinkOptions {
  static constexpr int kLongestLatency = 10'000;
  static constexpr int kLongestInterval = 1000;  // Cycles from one flit to the next.

  int latency = 32;                 // Cycles from one chip's pins to the other's.
  std::optional<double> bandwidth;  // Bytes of payload a cycle, each way. Otherwise all that the chip gives.
  double error_rate = 0;            // The chance that a flit is corrupted or lost. Both are equally likely.
  uint32_t seed = 0;                // Of the errors.
  std::vector<LinkOfChip> dead;     // These lose every flit, both ways.

  double BytesPerCycle(const isa::ChipConfig& chip) const { return bandwidth.value_or(chip.link_bytes); }
  double CyclesPerFlit(const isa::ChipConfig& chip) const {
    return bandwidth ? chip.link_bytes / *bandwidth : 1;
  }
  // The most that a flit and its answer take, unless one is lost.
  int RoundTripCycles(const isa::ChipConfig& chip) const;
};

// Such as "links of 4 bytes a cycle and a latency of 32".
std::string Describe(const LinkOptions& links, const isa::ChipConfig& chip);

// Throws InputError unless such chips can be joined by such links.
void Validate(const LinkOptions& links, const isa::ChipConfig& chip, const isa::PodShape& shape);

}  // namespace vtpu::sim
