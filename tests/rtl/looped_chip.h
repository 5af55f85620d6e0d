#pragma once

#include <array>
#include <deque>
#include <memory>
#include <optional>
#include <random>
#include <utility>

#include "sim/chip/pins.h"
#include "sw/isa/pod_shape.h"

namespace vtpu {

// A chip that is its own neighbour: what leaves east arrives from the west. With a seed, its wires have a
// latency, stall, and lose and corrupt flits.
class LoopedChip final : public sim::ClockedChip {
 public:
  static constexpr int kLongestLatency = 16;

  LoopedChip(std::unique_ptr<sim::ClockedChip> chip, std::optional<uint32_t> seed)
      : chip_(std::move(chip)),
        dice_(seed.value_or(0)),
        unkind_(seed.has_value()),
        latency_(1 + (seed.value_or(0) % kLongestLatency)) {}

  int memory_ports() const override { return chip_->memory_ports(); }
  int port_bytes() const override { return chip_->port_bytes(); }
  bool assertion_failed() const override { return chip_->assertion_failed(); }
  void Watch(const sim::Watchers& watchers) override { chip_->Watch(watchers); }
  sim::Probe& probe() override { return chip_->probe(); }

  void Tick(sim::Pins& pins) override {
    sim::LinkPins& links = pins.links;
    links.rx_valid = 0;
    // Junk before the reset must not use up dice, or two builds of a chip would meet different luck.
    const uint32_t offered = pins.reset ? 0 : links.tx_valid;
    links.tx_ready = unkind_ && offered != 0 ? (dice_() | dice_()) & 0b1111 : 0b1111;
    for (size_t link = 0; link < wires_.size(); ++link) {
      std::deque<Flit>& wire = wires_[link];
      if (((offered & links.tx_ready) >> link & 1) != 0) Send(wire, links.tx[link]);
      if (wire.empty() || wire.front().arrival > cycle_) continue;
      const auto to = static_cast<size_t>(Opposite(static_cast<isa::Link>(link)));
      links.rx[to] = wire.front().bytes;
      links.rx_valid |= 1 << to;
      wire.pop_front();
    }
    ++cycle_;
    chip_->Tick(pins);
  }

 private:
  struct Flit {
    uint64_t arrival;
    sim::FlitBytes bytes;
  };

  void Send(std::deque<Flit>& wire, sim::FlitBytes bytes) {
    const uint32_t luck = unkind_ ? dice_() % 128 : 2;
    if (luck == 1) bytes[dice_() % sim::kFlitFramingBytes] ^= 1 << dice_() % 8;
    if (luck != 0) wire.push_back({cycle_ + latency_, bytes});
  }

  std::unique_ptr<sim::ClockedChip> chip_;
  std::mt19937 dice_;
  bool unkind_;
  uint64_t latency_;
  uint64_t cycle_ = 0;
  std::array<std::deque<Flit>, isa::kNames<isa::Link>.size()> wires_;
};

}  // namespace vtpu
