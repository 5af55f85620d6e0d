// The verilated serial bridge at the far end of a line, with a USB bridge's faults, in simulated time.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <memory>
#include <optional>
#include <random>
#include <vector>

#include "sw/driver/byte_stream.h"
#include "sw/driver/link_frame.h"

namespace vtpu::tb {

enum class LinkBuild : uint8_t {
  k27MHz,   // At 3 Mbaud: 9 cycles a bit.
  k28MHz,   // 28.5 MHz at 3 Mbaud: 9.5.
  k100MHz,  // At 921,600 baud.
};

// What befalls the bytes that go one way. Each figure is a probability.
struct LineFaults {
  double flip = 0;
  double drop = 0;
  double repeat = 0;
  double lose_frame = 0;
  double repeat_frame = 0;  // After a frame comes one of the last few again, which may be itself.
};

class LinkBench {
 public:
  // The seed decides the faults, the memory's delays, and what registers and RAMs hold before reset.
  explicit LinkBench(uint32_t seed, LinkBuild build = LinkBuild::k27MHz);

  // The host's end. The bench must outlive it.
  std::unique_ptr<ByteStream> Connect();
  void Reset();
  Seconds now() const { return Seconds(static_cast<double>(cycle_) / clock_hz_); }

  // All of these may change at any time.
  Seconds latency{0.0002};  // Each way.
  double baud_error = 0;    // The host's, as a fraction.
  LineFaults to_board, to_host;
  bool memory_dead = false;
  bool core_dead = false;
  std::optional<uint32_t> bad_word;  // The address that the memory refuses.
  link::Bytes memory;

  int programs_started = 0;
  int memory_writes = 0;

 private:
  class HostEnd;

  // One direction of the line, between the host and the USB bridge's UART.
  struct Channel {
    struct Timed {
      int64_t due = 0;
      std::byte byte{};
    };
    std::deque<Timed> bytes;
    std::deque<link::Bytes> frames = {{}};  // The last is under way.
    bool loses_frame = false;
  };

  struct Access {
    bool write = false;
    uint32_t address = 0;
    uint32_t data = 0;
    uint8_t strobes = 0;

    bool operator==(const Access&) const = default;
  };

  template <typename Model>
  void Load(uint32_t seed, double clock_hz, uint32_t baud);
  template <typename Model>
  void ServeMemory(Model& model);
  bool Chance(double probability);
  void Carry(Channel& channel, const LineFaults& faults, std::byte byte);
  bool HasArrived(const Channel& channel) const;
  double BitsPerCycle() const { return baud_ * (1 + baud_error) / clock_hz_; }
  bool DriveLine();
  void SampleLine(bool level);

  std::mt19937 random_;
  double clock_hz_ = 0;
  uint32_t baud_ = 0;
  int64_t cycle_ = 0;
  std::function<void(bool reset)> tick_;
  bool was_running_ = false;

  Channel down_, up_;
  uint32_t sending_ = 0;  // The bits that are left of a byte, from its start bit to its stop bit.
  double sending_phase_ = 0;
  std::optional<double> receiving_phase_;
  int received_bits_ = 0;
  uint32_t receiving_ = 0;

  std::optional<Access> offered_, taken_;
};

}  // namespace vtpu::tb
