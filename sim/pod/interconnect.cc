#include "sim/pod/interconnect.h"

#include <algorithm>

#include "sw/isa/instruction.h"

namespace vtpu::sim {

Interconnect::Interconnect(const sc_core::sc_module_name& name, const isa::PodShape& shape,
                           const isa::ChipConfig& config, const LinkOptions& options,
                           const std::map<int, ChipModule*>& chips, Ranks* ranks)
    : sc_module(name), ranks_(ranks) {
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

void Interconnect::SwapFlits() {
  if (borders_.empty()) return;
  std::map<int, Message> leaving;
  for (const auto& [rank, border] : borders_) {
    Message& message = leaving[rank];
    for (size_t wire = 0; wire < border.leaving.size(); ++wire) {
      for (const Wire::Flit& flit : border.leaving[wire]->TakeAll()) Append(message, wire, flit);
    }
  }
  for (const auto& [rank, message] : ranks_->Swap(leaving)) {
    for (std::span<const std::byte> rest = message; !rest.empty();) {
      Wire& wire = *borders_.at(rank).entering.at(Take<size_t>(rest));
      wire.Put(Take<Wire::Flit>(rest));
    }
  }
}

}  // namespace vtpu::sim
