#pragma once

#include <cstdint>
#include <optional>
#include <random>

namespace vtpu::sim {

// The random delays of one AXI port. Without a seed there are none.
class Stalls {
 public:
  enum Channel : uint8_t { kAw, kW, kB, kAr, kR, kChannels };

  Stalls(std::optional<uint32_t> seed, uint32_t port) {
    if (!seed) return;
    std::seed_seq sequence{*seed, port};
    random_.emplace(sequence);
  }

  // A random number below `limit`, or zero.
  uint32_t Below(uint32_t limit) { return random_ ? (*random_)() % limit : 0; }

  // Whether a channel may move in this cycle. Most stalls are short, and a few long enough to fill queues.
  bool Allow(Channel channel) {
    uint32_t& left = cycles_left_[channel];
    if (left > 0) {
      --left;
      return false;
    }
    if (Below(4) == 1) left = Below(Below(16) == 1 ? 64 : 4);
    return true;
  }

 private:
  std::optional<std::minstd_rand> random_;
  uint32_t cycles_left_[kChannels] = {};
};

}  // namespace vtpu::sim
