#include "sim/pod/link_options.h"

#include <cmath>

#include "sw/support/error.h"

namespace vtpu::sim {

int LinkOptions::RoundTripCycles(const isa::ChipConfig& chip) const {
  constexpr int kSpareCycles = 60;  // Far more than the link's own stages take.
  constexpr int kFlitsAhead = 4;    // Two at each end.
  return (2 * latency) + (kFlitsAhead * static_cast<int>(std::ceil(CyclesPerFlit(chip)))) + kSpareCycles;
}

std::string Describe(const LinkOptions& links, const isa::ChipConfig& chip) {
  std::string text = fmt::format("links of {:g} bytes a cycle and a latency of {}", links.BytesPerCycle(chip),
                                 links.latency);
  if (links.error_rate > 0) text += fmt::format(", which damage {:g} of the flits", links.error_rate);
  return text;
}

void Validate(const LinkOptions& links, const isa::ChipConfig& chip, const isa::PodShape& shape) {
  Validate(shape);
  RequireLinks(shape, chip);
  if (links.latency < 1 || links.latency > LinkOptions::kLongestLatency) {
    throw InputError("a link's latency is from 1 to {} cycles, not {}", LinkOptions::kLongestLatency,
                     links.latency);
  }
  if (const double interval = links.CyclesPerFlit(chip);
      !(interval >= 1 && interval <= LinkOptions::kLongestInterval)) {
    throw InputError("a link of the chip '{}' carries from {:g} to {} bytes a cycle, not {:g}", chip.name,
                     1.0 * chip.link_bytes / LinkOptions::kLongestInterval, chip.link_bytes,
                     links.bandwidth.value_or(0));
  }
  if (!(links.error_rate >= 0 && links.error_rate <= 1)) {
    throw InputError("a link's error rate is from 0 to 1, not {:g}", links.error_rate);
  }
  for (const auto& [number, link] : links.dead) {
    if (number < 0 || number >= shape.chips() || !shape.Neighbour(number, link)) {
      throw InputError("a {} has no {} link at chip {}", ToString(shape), Name(link), number);
    }
  }
}

}  // namespace vtpu::sim
