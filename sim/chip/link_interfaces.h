// What a chip's link pins are bound to. Cycles count from the start of the simulation.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <systemc>

#include "sim/chip/pins.h"

namespace vtpu::sim {

class FlitSink : public virtual sc_core::sc_interface {
 public:
  virtual bool Ready(uint64_t cycle) const = 0;
  virtual void Send(uint64_t cycle, const FlitBytes& flit) = 0;
};

class FlitSource : public virtual sc_core::sc_interface {
 public:
  // Takes the flit that arrives in this cycle, if there is one.
  virtual bool Receive(uint64_t cycle, FlitBytes& flit) = 0;
  virtual std::optional<uint64_t> next_arrival() const = 0;
  // `listener` is told the cycle in which each flit will arrive.
  virtual void Announce(std::function<void(uint64_t)> listener) = 0;
};

}  // namespace vtpu::sim
