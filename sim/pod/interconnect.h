#pragma once

#include <deque>
#include <map>
#include <systemc>
#include <vector>

#include "sim/chip/chip_module.h"
#include "sim/pod/ranks.h"
#include "sim/pod/wire.h"

namespace vtpu::sim {

// Ranks take equal runs of chips, so most neighbours share one.
inline int RankOf(int chip, const isa::PodShape& shape, const Ranks* ranks) {
  return ranks == nullptr ? 0 : static_cast<int>(int64_t{chip} * ranks->size() / shape.chips());
}

// The wires that have an end in this process.
class Interconnect : public sc_core::sc_module {
 public:
  // Binds the links of this process's chips, which `chips` has by their numbers.
  Interconnect(const sc_core::sc_module_name& name, const isa::PodShape& shape, const isa::ChipConfig& config,
               const LinkOptions& options, const std::map<int, ChipModule*>& chips, Ranks* ranks);

  // All ranks call it at each multiple of the latency: no flit that was sent since the last one is due
  // before.
  void SwapFlits();

 private:
  // Both ranks list their wires in the same order.
  struct Border {
    std::vector<Wire*> leaving, entering;
  };

  Ranks* ranks_;
  std::deque<Wire> wires_;
  std::map<int, Border> borders_;  // By the other rank.
};

}  // namespace vtpu::sim
