#include "tb/link/link_bench.h"

#include <Vtb_link_100.h>
#include <Vtb_link_27.h>
#include <Vtb_link_28.h>
#include <verilated.h>

namespace vtpu::tb {
namespace {

constexpr size_t kMemoryBytes = 1 << 20;
constexpr int kRandomBits = 2;
constexpr int kResetCycles = 4;
constexpr size_t kRememberedFrames = 8;
constexpr int kStopBit = 9;

template <typename Model>
struct Simulation {
  explicit Simulation(uint32_t seed) {
    Verilated::threadContextp(&context);
    context.threads(1);
    context.randReset(kRandomBits);
    context.randSeed(static_cast<int>(seed + 1));  // To Verilator, zero means a different seed every time.
    model.emplace(&context);
  }
  ~Simulation() { Verilated::threadContextp(&context); }

  VerilatedContext context;
  std::optional<Model> model;
};

}  // namespace

class LinkBench::HostEnd : public ByteStream {
 public:
  explicit HostEnd(LinkBench& bench) : bench_(bench) {}

  std::string name() const override { return "the bench"; }
  uint32_t baud() const override { return bench_.baud_; }
  Seconds now() const override { return bench_.now(); }

  void Write(std::span<const std::byte> bytes) override {
    for (const std::byte byte : bytes) bench_.Carry(bench_.down_, bench_.to_board, byte);
  }

  size_t Read(std::span<std::byte> bytes, Seconds timeout) override {
    const int64_t last_cycle = bench_.cycle_ + static_cast<int64_t>(timeout.count() * bench_.clock_hz_);
    while (!bench_.HasArrived(bench_.up_) && bench_.cycle_ <= last_cycle) bench_.tick_(false);
    size_t count = 0;
    for (; count < bytes.size() && bench_.HasArrived(bench_.up_); bench_.up_.bytes.pop_front()) {
      bytes[count++] = bench_.up_.bytes.front().byte;
    }
    return count;
  }

 private:
  LinkBench& bench_;
};

template <typename Model>
void LinkBench::ServeMemory(Model& model) {
  model.host_ready_i = model.host_done_i = false;
  if (!model.host_valid_o && !offered_ && !taken_) return;
  model.host_read_data_i = random_();
  model.host_error_i = Chance(0.5);

  const Access access{model.host_write_o != 0, model.host_address_o, model.host_data_o, model.host_strobes_o};
  if (offered_ && (!model.host_valid_o || access != *offered_)) throw Error("an offer to the memory changed");
  if (taken_ && model.host_valid_o) throw Error("the memory was given two requests at once");
  if (model.host_valid_o) offered_ = access;
  if (memory_dead || !Chance(0.2)) return;
  if (offered_) {
    model.host_ready_i = true;
    taken_.swap(offered_);
    return;
  }

  const Access done = *taken_;
  taken_.reset();
  if (done.address % link::kWordBytes != 0) throw Error("the address {:#x} is not a word's", done.address);
  model.host_done_i = true;
  model.host_error_i = done.address >= memory.size() || done.address == bad_word;
  if (model.host_error_i) return;
  if (!done.write) model.host_read_data_i = link::WordAt(memory, done.address / link::kWordBytes);
  memory_writes += done.write;
  for (size_t i = 0; done.write && i < link::kWordBytes; ++i) {
    if (done.strobes >> i & 1) memory[done.address + i] = static_cast<std::byte>(done.data >> 8 * i);
  }
}

template <typename Model>
void LinkBench::Load(uint32_t seed, double clock_hz, uint32_t baud) {
  clock_hz_ = clock_hz;
  baud_ = baud;
  tick_ = [this, simulation = std::make_shared<Simulation<Model>>(seed)](bool reset) {
    Model& model = *simulation->model;
    model.rst_ni = !reset;
    model.core_dead_i = core_dead;
    model.rx_i = DriveLine();
    if (!reset) {
      SampleLine(model.tx_o);
      ServeMemory(model);
      programs_started += model.running_o && !was_running_;
      was_running_ = model.running_o;
    }
    for (const bool level : {false, true}) {
      model.clk_i = level;
      model.eval();
    }
    ++cycle_;
  };
}

LinkBench::LinkBench(uint32_t seed, LinkBuild build) : memory(kMemoryBytes), random_(seed) {
  if (build == LinkBuild::k27MHz) Load<Vtb_link_27>(seed, 27e6, 3'000'000);
  if (build == LinkBuild::k28MHz) Load<Vtb_link_28>(seed, 28.5e6, 3'000'000);
  if (build == LinkBuild::k100MHz) Load<Vtb_link_100>(seed, 100e6, 921'600);
  Reset();
}

std::unique_ptr<ByteStream> LinkBench::Connect() { return std::make_unique<HostEnd>(*this); }

void LinkBench::Reset() {
  for (int i = 0; i < kResetCycles; ++i) tick_(true);
  offered_ = taken_ = std::nullopt;
}

bool LinkBench::Chance(double probability) { return random_() < probability * 0x1p32; }

void LinkBench::Carry(Channel& channel, const LineFaults& faults, std::byte byte) {
  const int64_t due = cycle_ + static_cast<int64_t>(latency.count() * clock_hz_);
  const std::byte flipped = Chance(faults.flip) ? std::byte{1} << random_() % 8 : std::byte{};
  if (!channel.loses_frame && !Chance(faults.drop)) channel.bytes.push_back({due, byte ^ flipped});
  if (Chance(faults.repeat)) channel.bytes.push_back({due, byte});

  link::Bytes& frame = channel.frames.back();
  if (frame.empty() && byte == link::kDelimiter) return;
  frame.push_back(byte);
  if (frame.size() == 1 && Chance(faults.lose_frame)) channel.loses_frame = true;
  if (byte != link::kDelimiter) return;
  if (channel.loses_frame) channel.bytes.push_back({due, byte});
  channel.loses_frame = false;
  if (Chance(faults.repeat_frame)) {
    for (const std::byte old : channel.frames[random_() % channel.frames.size()]) {
      channel.bytes.push_back({due, old});
    }
  }
  if (channel.frames.size() == kRememberedFrames) channel.frames.pop_front();
  channel.frames.emplace_back();
}

bool LinkBench::HasArrived(const Channel& channel) const {
  return !channel.bytes.empty() && channel.bytes.front().due <= cycle_;
}

bool LinkBench::DriveLine() {
  sending_phase_ += BitsPerCycle();
  if (sending_phase_ >= 1) {
    sending_phase_ -= 1;
    sending_ >>= 1;
    if (sending_ == 0 && HasArrived(down_)) {
      sending_ = 1 << kStopBit | static_cast<uint32_t>(down_.bytes.front().byte) << 1;
      down_.bytes.pop_front();
    }
  }
  return sending_ == 0 || (sending_ & 1) != 0;
}

void LinkBench::SampleLine(bool level) {
  if (!receiving_phase_) {
    if (level) return;
    receiving_phase_ = 0.5;
    receiving_ = received_bits_ = 0;
  }
  *receiving_phase_ += BitsPerCycle();
  if (*receiving_phase_ < 1) return;
  *receiving_phase_ -= 1;
  receiving_ |= static_cast<uint32_t>(level) << received_bits_;
  if (received_bits_++ != kStopBit) return;
  if (level) Carry(up_, to_host, static_cast<std::byte>(receiving_ >> 1));
  receiving_phase_.reset();
}

}  // namespace vtpu::tb
