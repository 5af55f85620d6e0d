#pragma once

#include <tlm_utils/simple_initiator_socket.h>

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <systemc>
#include <tlm>

#include "sim/chip/bus_options.h"
#include "sim/chip/pins.h"
#include "sim/chip/stalls.h"

namespace vtpu::sim {

// The slave of one of the chip's AXI4 ports. It turns each burst into a TLM transaction, and checks that the
// chip keeps AXI's rules.
class MemoryBridge : public sc_core::sc_module {
 public:
  tlm_utils::simple_initiator_socket<MemoryBridge> socket{"socket"};

  MemoryBridge(const sc_core::sc_module_name& name, int port, int beat_bytes, const BusOptions& options,
               Probe& probe);

  // Sets the chip's inputs for the cycle that starts at `now`, which may be ahead of the kernel's time, and
  // acts on the transfers that the cycle's edge will complete.
  void Cycle(MemoryPins& pins, const sc_core::sc_time& now);

  // The first rule that the chip broke, or empty.
  const std::string& violation() const { return violation_; }

 private:
  static constexpr uint32_t kMaxBurstBytes = 512;
  static constexpr uint32_t kBoundaryBytes = 4096;
  static constexpr int kLoadId = 0;
  static constexpr int kFetchId = 1;

  struct Burst : tlm::tlm_generic_payload {
    std::array<uint8_t, kMaxBurstBytes> data;
    std::array<uint8_t, kMaxBurstBytes> strobes;
    uint8_t id = 0;
    uint32_t bytes_moved = 0;             // Over the pins.
    std::optional<sc_core::sc_time> due;  // Of the memory's answer, once that is known.
    Burst* next = nullptr;
  };

  // Linked through the bursts themselves, so that queueing allocates nothing.
  class Queue {
   public:
    Burst* front() const { return front_; }
    bool HasAnswer(const sc_core::sc_time& now) const { return front_ && front_->due && *front_->due <= now; }
    void Push(Burst& burst);
    Burst& Pop();

   private:
    Burst* front_ = nullptr;
    Burst* back_ = nullptr;
  };

  void TakeAddresses(MemoryPins& pins, const sc_core::sc_time& now);
  void TakeWriteBeat(MemoryPins& pins, const sc_core::sc_time& now);
  void OfferWriteAnswer(MemoryPins& pins, const sc_core::sc_time& now);
  void OfferReadBeat(MemoryPins& pins, const sc_core::sc_time& now);

  void ReportWrites(const Burst& burst);
  Burst& NewBurst(const AxiAddress& address, tlm::tlm_command command);
  void Send(Burst& burst, const sc_core::sc_time& now);
  tlm::tlm_sync_enum Answered(tlm::tlm_generic_payload& payload, tlm::tlm_phase& phase,
                              sc_core::sc_time& delay);

  bool IsLegal(std::string_view channel, const AxiAddress& address);
  template <typename Offer>
  bool Taken(std::string_view channel, const Offer& offer, bool ready, std::optional<Offer>& waiting);
  void Violate(std::string_view channel, std::string_view rule);

  int port_;
  uint32_t beat_bytes_;
  BusOptions options_;
  Probe& probe_;
  Stalls stalls_;
  std::string violation_;

  std::deque<Burst> bursts_;  // Grows to the most that are ever in flight.
  Queue unused_;
  std::array<Queue, 2> reads_;  // By ID.
  Queue writes_awaiting_data_;
  Queue writes_;

  // Offers that the last edge did not take.
  std::optional<AxiAddress> waiting_aw_, waiting_ar_;
  std::optional<AxiWriteBeat> waiting_w_;
  bool waiting_b_ = false, waiting_r_ = false;
  bool rests_ = false;  // No pin changes until the chip offers something.
};

}  // namespace vtpu::sim
