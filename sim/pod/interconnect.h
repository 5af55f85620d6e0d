#pragma once

#include <algorithm>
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

// The cycles that chips run on their own.
inline int StrideOf(const LinkOptions& links) { return std::max(links.latency / 2, 1); }

// The wires that have an end in this process.
class Interconnect : public sc_core::sc_module {
 public:
  // Binds the links of this process's chips, which `chips` has by their numbers.
  Interconnect(const sc_core::sc_module_name& name, const isa::PodShape& shape, const isa::ChipConfig& config,
               const LinkOptions& options, const std::map<int, ChipModule*>& chips, Ranks* ranks);

  ~Interconnect() override;

  // All ranks call it at each multiple of StrideOf(). What is sent in one stride is not due before the next
  // has ended, so it is collected only then, and a rank may be a stride ahead of its neighbours.
  void SwapFlits();

 private:
  // Both ranks list their wires in the same order.
  struct Border {
    std::vector<Wire*> leaving, entering;
  };

  void Collect();

  Ranks* ranks_;
  bool lags_;  // A latency of one cycle leaves no time for that.
  bool has_posted_ = false;
  std::deque<Wire> wires_;
  std::map<int, Border> borders_;  // By the other rank.
};

}  // namespace vtpu::sim
