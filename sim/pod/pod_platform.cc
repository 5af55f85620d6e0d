// The host's side of a pod, and how its requests reach the other ranks.
#include "sim/pod/pod_platform.h"

#include <algorithm>
#include <exception>
#include <string_view>
#include <utility>

#include "sim/pod/part.h"
#include "sw/support/error.h"

namespace vtpu::sim {
namespace {

using enum Request::Kind;
using Bytes = std::span<const std::byte>;

void AppendText(Message& message, std::string_view text) {
  for (const char letter : text) Append(message, letter);
}

std::string TextOf(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

Message Encode(const PodPlatformOptions& options) {
  Message message;
  const auto& [latency, bandwidth, error_rate, seed, dead] = options.links;
  Append(message, options.chip.ToWords(), options.shape, options.memory, options.stress_seed, latency,
         bandwidth, error_rate, seed, dead.size());
  for (const LinkOfChip& link : dead) Append(message, link);
  AppendText(message, options.chip.name);
  return message;
}

PodPlatformOptions Decode(Bytes bytes, Ranks& ranks) {
  PodPlatformOptions options = {.chip = isa::ChipConfig::FromWords(Take<isa::ParameterWords>(bytes)),
                                .ranks = &ranks};
  const auto take = [&]<typename... Values>(Values&... values) { ((values = Take<Values>(bytes)), ...); };
  LinkOptions& links = options.links;
  take(options.shape, options.memory, options.stress_seed, links.latency, links.bandwidth, links.error_rate,
       links.seed);
  links.dead.resize(Take<size_t>(bytes));
  for (LinkOfChip& link : links.dead) take(link);
  options.chip.name = TextOf(bytes);
  return options;
}

class Host {
 public:
  explicit Host(const PodPlatformOptions& options) : shape_(options.shape), ranks_(options.ranks) {
    TellAll({kOpen}, Encode(options), [&] { part_ = std::make_unique<Part>(options); });
  }

  Message Ask(const Request& request, Bytes bytes = {}) {
    const int rank = RankOf(request.chip, shape_, ranks_);
    if (rank == 0) return part_->Serve(request, bytes);
    Tell(rank, request, bytes);
    return Reply(rank);
  }

  void AskAll(const Request& request) {
    TellAll(request, {}, [&] { part_->Serve(request, {}); });
  }

 private:
  void Tell(int rank, const Request& request, Bytes bytes) {
    Message message;
    Append(message, request);
    message.insert(message.end(), bytes.begin(), bytes.end());
    ranks_->Send(rank, message);
  }

  // Its last byte tells a failure's message from an answer.
  Message Reply(int rank) {
    Message reply = ranks_->Receive(rank);
    const bool failed = reply.back() != std::byte{0};
    reply.pop_back();
    if (failed) throw DeviceError("{}", TextOf(reply));
    return reply;
  }

  // Every reply is taken before a failure is passed on, so that none is left for a later request.
  void TellAll(const Request& request, Bytes bytes, const auto& own_share) {
    const int ranks = ranks_ != nullptr ? ranks_->size() : 1;
    for (int rank = 1; rank < ranks; ++rank) Tell(rank, request, bytes);
    std::exception_ptr failure;
    for (int rank = 0; rank < ranks; ++rank) {
      try {
        rank == 0 ? own_share() : static_cast<void>(Reply(rank));
      } catch (const Error&) {
        if (!failure) failure = std::current_exception();
      }
    }
    if (failure) std::rethrow_exception(failure);
  }

  isa::PodShape shape_;
  Ranks* ranks_;
  std::unique_ptr<Part> part_;
};

class ChipTransport final : public Transport {
 public:
  ChipTransport(std::shared_ptr<Host> host, int chip, uint64_t memory_bytes)
      : host_(std::move(host)), chip_(chip), memory_bytes_(memory_bytes) {}

  uint32_t ReadRegister(uint32_t offset) override {
    host_->Ask({kReadRegister, chip_, offset});
    return AwaitAnswer();
  }

  void WriteRegister(uint32_t offset, uint32_t value) override {
    host_->Ask({kWriteRegister, chip_, offset, value});
  }
  void Flush() override { AwaitAnswer(); }

  void ReadMemory(uint32_t address, std::span<std::byte> bytes) override {
    for (uint64_t at = 0; at < bytes.size(); at += kMostBytes) {
      const auto size = static_cast<uint32_t>(std::min(kMostBytes, bytes.size() - at));
      std::ranges::copy(host_->Ask({kReadMemory, chip_, static_cast<uint32_t>(address + at), size}),
                        &bytes[at]);
    }
  }

  void WriteMemory(uint32_t address, Bytes bytes) override {
    for (uint64_t at = 0; at < bytes.size(); at += kMostBytes) {
      host_->Ask({kWriteMemory, chip_, static_cast<uint32_t>(address + at)},
                 bytes.subspan(at, std::min(kMostBytes, bytes.size() - at)));
    }
  }

  // It does not stop for the interrupt, as the ranks could not agree on when that came without waiting.
  bool Advance(uint32_t cycles) override {
    host_->AskAll({.kind = kRun, .value = cycles});
    host_->AskAll({kCheck});
    return host_->Ask({kInterrupt, chip_}).front() != std::byte{0};
  }

  uint64_t memory_bytes() const override { return memory_bytes_; }
  bool counts_cycles() const override { return true; }

 private:
  static constexpr uint64_t kMostBytes = 1 << 20;  // Of one message.

  uint32_t AwaitAnswer() {
    constexpr uint32_t kStepCycles = 8;
    for (;; host_->AskAll({.kind = kRun, .value = kStepCycles})) {
      const Message answer = host_->Ask({kAnswer, chip_});
      if (Bytes bytes = answer; !bytes.empty()) return Take<uint32_t>(bytes);
    }
  }

  std::shared_ptr<Host> host_;
  int chip_;
  uint64_t memory_bytes_;
};

}  // namespace

std::vector<std::unique_ptr<Transport>> OpenPodPlatform(const PodPlatformOptions& options) {
  Validate(options.links, options.chip, options.shape);
  const auto host = std::make_shared<Host>(options);
  std::vector<std::unique_ptr<Transport>> transports(options.shape.chips());
  for (int chip = 0; auto& transport : transports) {
    transport = std::make_unique<ChipTransport>(host, chip++,
                                                std::min(options.memory.capacity(), kAddressSpaceBytes));
  }
  return transports;
}

void ServePods(Ranks& ranks) {
  std::unique_ptr<Part> part;
  for (Message message; !(message = ranks.Receive(0)).empty();) {
    Bytes bytes = message;
    const auto request = Take<Request>(bytes);
    Message reply;
    try {
      if (request.kind == kOpen) {
        part.reset();
        part = std::make_unique<Part>(Decode(bytes, ranks));
      } else {
        reply = part->Serve(request, bytes);
      }
      Append(reply, false);
    } catch (const Error& error) {
      AppendText(reply, error.what());
      Append(reply, true);
    }
    ranks.Send(0, reply);
  }
}

}  // namespace vtpu::sim
