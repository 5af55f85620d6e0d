// Device memory behind AXI4 ports. It answers after random delays, and fails on a break of the protocol.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "tb/harness/harness.h"
#include "tb/harness/streams.h"

namespace vtpu::tb {

struct AxiAddressPins {
  Handshake handshake;
  const uint32_t& address;
  const uint8_t& length;
};

struct AxiReadPins {
  AxiAddressPins ar;
  const uint8_t& ar_id;
  Handshake r;
  uint8_t& r_id;
  uint8_t& r_error;
  uint8_t& r_last;
  std::span<std::byte> r_data;

  static AxiReadPins Of(auto& model, int port) {
    return {
        {{model.ar_valid_o[port], model.ar_ready_i[port]}, model.ar_address_o[port], model.ar_length_o[port]},
        model.ar_id_o[port],
        {model.r_valid_i[port], model.r_ready_o[port]},
        model.r_id_i[port],
        model.r_error_i[port],
        model.r_last_i[port],
        std::as_writable_bytes(std::span(&model.r_data_i[port], 1))};
  }
};

struct AxiWritePins {
  AxiAddressPins aw;
  Handshake w;
  const uint8_t& w_last;
  std::span<const std::byte> w_data;
  std::span<const std::byte> w_strobes;
  Handshake b;
  uint8_t& b_error;

  static AxiWritePins Of(auto& model, int port) {
    return {
        {{model.aw_valid_o[port], model.aw_ready_i[port]}, model.aw_address_o[port], model.aw_length_o[port]},
        {model.w_valid_o[port], model.w_ready_i[port]},
        model.w_last_o[port],
        std::as_bytes(std::span(&model.w_data_o[port], 1)),
        std::as_bytes(std::span(&model.w_strobes_o[port], 1)),
        {model.b_valid_i[port], model.b_ready_o[port]},
        model.b_error_i[port]};
  }
};

class AxiMemory {
 public:
  // A page's start, with upper address bits of both values.
  static constexpr uint32_t kBase = 0xa5c3'7000;

  explicit AxiMemory(Harness& harness);
  ~AxiMemory();

  void Connect(const AxiReadPins& pins);
  void Connect(const AxiWritePins& pins);

  // Every burst has been answered in full.
  bool idle() const;

  // From kBase on. A burst may reach to the end of their last page. A write lands only with its response.
  std::vector<std::byte> bytes;
  // Beats from this offset on are answered with an error.
  uint32_t broken_from = UINT32_MAX;
  // The least cycles from a request to its answer.
  int latency = 1;

  int64_t bursts = 0;
  int64_t beats_asked = 0;  // By reads.

 private:
  struct Burst;
  class Reader;
  class Writer;

  // Counts a burst, and returns its offset in `bytes`.
  uint32_t Admit(const Burst& burst, size_t beat_bytes);
  int Delay();

  Harness& harness_;
  std::vector<std::unique_ptr<Reader>> readers_;
  std::vector<std::unique_ptr<Writer>> writers_;
};

}  // namespace vtpu::tb
