#include "sim/pod/interconnect.h"

#include <algorithm>
#include <utility>

#include "sw/isa/instruction.h"

namespace vtpu::sim {

Interconnect::Interconnect(const sc_core::sc_module_name& name, const isa::PodShape& shape,
                           const isa::ChipConfig& config, const LinkOptions& options,
                           const std::map<int, ChipModule*>& chips, Ranks* ranks)
    : sc_module(name), ranks_(ranks), lags_(options.latency > 1) {
  const auto is_dead = [&](const LinkOfChip& end) { return std::ranges::count(options.dead, end) != 0; };
  for (int chip = 0; chip < shape.chips(); ++chip) {
    for (const isa::Link link : isa::kLinks) {
      const std::optional<int> neighbour = shape.Neighbour(chip, link);
      if (!neighbour || !(chips.contains(chip) || chips.contains(*neighbour))) continue;
      const LinkOfChip from = {chip, link}, to = {*neighbour, Opposite(link)};
      Wire& wire = wires_.emplace_back(from, config, options, is_dead(from) || is_dead(to));
      if (chips.contains(from.chip)) {
        chips.at(from.chip)->links_out[static_cast<size_t>(from.link)].bind(wire);
      } else {
        borders_[RankOf(from.chip, shape, ranks)].entering.push_back(&wire);
      }
      if (chips.contains(to.chip)) {
        chips.at(to.chip)->links_in[static_cast<size_t>(to.link)].bind(wire);
      } else {
        borders_[RankOf(to.chip, shape, ranks)].leaving.push_back(&wire);
      }
    }
  }
}

// Nothing may be left for the next pod to find.
Interconnect::~Interconnect() {
  for (const auto& [rank, border] : borders_) {
    if (has_posted_ && lags_) ranks_->Collect(rank);
  }
}

void Interconnect::SwapFlits() {
  for (const auto& [rank, border] : borders_) {
    Message message;
    for (size_t wire = 0; wire < border.leaving.size(); ++wire) {
      for (const Wire::Flit& flit : border.leaving[wire]->TakeAll()) Append(message, wire, flit);
    }
    ranks_->Post(rank, std::move(message));
  }
  if (std::exchange(has_posted_, true) || !lags_) Collect();
}

void Interconnect::Collect() {
  for (const auto& [rank, border] : borders_) {
    const Message message = ranks_->Collect(rank);
    for (std::span<const std::byte> rest = message; !rest.empty();) {
      Wire& wire = *border.entering.at(Take<size_t>(rest));
      wire.Put(Take<Wire::Flit>(rest));
    }
  }
}

}  // namespace vtpu::sim
