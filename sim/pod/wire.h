#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <random>
#include <systemc>
#include <utility>

#include "sim/chip/link_interfaces.h"
#include "sim/pod/link_options.h"

namespace vtpu::sim {

// One direction of a link. What befalls a flit is decided as it is sent, by dice that are the wire's own. So
// it does not matter in which order the chips run, or in which process.
class Wire final : public sc_core::sc_prim_channel, public FlitSink, public FlitSource {
 public:
  struct Flit {
    uint64_t arrival;
    FlitBytes bytes;
  };

  Wire(LinkOfChip sender, const isa::ChipConfig& chip, const LinkOptions& options, bool dead);

  bool Ready(uint64_t cycle) const override { return static_cast<double>(cycle) >= free_from_; }
  void Send(uint64_t cycle, const FlitBytes& flit) override;

  bool Receive(uint64_t cycle, FlitBytes& flit) override;
  std::optional<uint64_t> next_arrival() const override;
  void Announce(std::function<void(uint64_t)> listener) override { listener_ = std::move(listener); }

  // Between the two copies of a wire whose chips are in different processes.
  std::deque<Flit> TakeAll() { return std::exchange(flits_, {}); }
  void Put(const Flit& flit);

 private:
  void Corrupt(FlitBytes& flit);

  int flit_bits_;
  int latency_;
  double cycles_per_flit_;
  double error_rate_;
  bool dead_;
  std::mt19937 dice_;

  double free_from_ = 0;
  std::deque<Flit> flits_;
  std::function<void(uint64_t)> listener_;
};

}  // namespace vtpu::sim
