#pragma once

#include <cstdint>
#include <optional>

#include "sim/chip/pins.h"
#include "sim/chip/stalls.h"

namespace vtpu::sim {

// Plays one register access at a time on the chip's AXI4-Lite pins.
class RegisterMaster {
 public:
  struct Answer {
    AxiStatus status;
    uint32_t data;
  };

  explicit RegisterMaster(std::optional<uint32_t> delay_seed) : stalls_(delay_seed, kMaxMemoryPorts) {}

  void StartRead(uint16_t address);
  void StartWrite(uint16_t address, uint32_t data);

  // Sets the chip's inputs for one cycle. Returns the answer if that cycle's edge takes it.
  std::optional<Answer> Cycle(RegisterPins& pins);

 private:
  enum class Offer : uint8_t { kNone, kDelayed, kMade };

  bool Valid(Offer& offer, Stalls::Channel channel, bool ready);

  Stalls stalls_;
  uint16_t address_ = 0;
  uint32_t data_ = 0;
  Offer aw_ = Offer::kNone, w_ = Offer::kNone, ar_ = Offer::kNone;
};

}  // namespace vtpu::sim
