#include "sim/chip/register_master.h"

namespace vtpu::sim {

void RegisterMaster::StartRead(uint16_t address) {
  address_ = address;
  ar_ = Offer::kDelayed;
}

void RegisterMaster::StartWrite(uint16_t address, uint32_t data) {
  address_ = address;
  data_ = data;
  aw_ = w_ = Offer::kDelayed;
}

std::optional<RegisterMaster::Answer> RegisterMaster::Cycle(RegisterPins& pins) {
  pins.address = address_;
  pins.w_data = data_;
  pins.aw_valid = Valid(aw_, Stalls::kAw, pins.aw_ready);
  pins.w_valid = Valid(w_, Stalls::kW, pins.w_ready);
  pins.ar_valid = Valid(ar_, Stalls::kAr, pins.ar_ready);
  pins.b_ready = stalls_.Allow(Stalls::kB);
  pins.r_ready = stalls_.Allow(Stalls::kR);
  if (pins.b_valid && pins.b_ready) return Answer{pins.b_status, data_};
  if (pins.r_valid && pins.r_ready) return Answer{pins.r_status, pins.r_data};
  return std::nullopt;
}

// A channel's valid in this cycle. Once high, it stays so until the chip is ready.
bool RegisterMaster::Valid(Offer& offer, Stalls::Channel channel, bool ready) {
  if (stalls_.Allow(channel) && offer == Offer::kDelayed) offer = Offer::kMade;
  if (offer != Offer::kMade) return false;
  if (ready) offer = Offer::kNone;
  return true;
}

}  // namespace vtpu::sim
