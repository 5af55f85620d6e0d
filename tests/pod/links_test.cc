// `send` and `receive`, over wires of every kind.
#include <gmock/gmock.h>

#include <algorithm>

#include "sw/isa/encoder.h"
#include "tests/pod/pods.h"
#include "tests/random/dice.h"

namespace vtpu::pod_test {
namespace {

using enum isa::LinkCounter;
using isa::Link;
using isa::Unit;
using random_programs::Dice;
using Bytes = std::vector<std::byte>;

// Each chip loads random bytes, and sends runs from the first half. What it receives fills the second half.
class RandomTraffic {
 public:
  RandomTraffic(const isa::ChipConfig& chip, const isa::PodShape& shape, Dice& dice)
      : chip_(chip),
        shape_(shape),
        dice_(dice),
        half_(std::min(chip.buffer_bytes / 2, 1 << 15)),
        chips_(shape.chips()) {
    for (Chip& own : chips_) {
      own.before = own.after = dice.Data(random_programs::Flavor::kBytes, 2 * half_);
      own.code = {{isa::Load{.bytes = 2 * half_}, {.signals = Bit(Unit::kSend) | Bit(Unit::kReceive)}},
                  {isa::Sync{Unit::kSend}, {.waits = Bit(Unit::kLoad)}},
                  {isa::Sync{Unit::kReceive}, {.waits = Bit(Unit::kLoad)}}};
      own.free = half_;
    }
    for (int step = 0; step < 12; ++step) AddStep();
  }

  Profile Check(Pod& pod) {
    const TensorType type = {DType::kUint8, {2 * half_}};
    std::vector<isa::Program> programs;
    std::vector<std::vector<Tensor>> inputs;
    for (Chip own : chips_) {
      own.code.insert(own.code.end(), {{isa::Sync{Unit::kReceive}, {.signals = Bit(Unit::kStore)}},
                                       {isa::Store{.bytes = 2 * half_}, {.waits = Bit(Unit::kReceive)}},
                                       {isa::Halt{}}});
      programs.push_back({chip_, isa::Encode(own.code), {}, 2 * half_, {{"x", type}}, {{"y", type}}});
      inputs.push_back({{type, own.before}});
    }
    const PodResult result = PodExecutable(pod, programs).Run(inputs);
    for (int chip = 0; chip < shape_.chips(); ++chip) {
      EXPECT_TRUE(result.outputs[chip][0] == Tensor(type, chips_[chip].after)) << "chip " << chip;
      for (const Link link : isa::kLinks) {
        const std::optional<int> neighbour = shape_.Neighbour(chip, link);
        if (!neighbour || !result.profile.timed) continue;
        const uint64_t sent = chips_[chip].sent[static_cast<size_t>(link)];
        EXPECT_EQ(result.profile.chips[chip].counters.Of(link, kBytesSent), sent);
        EXPECT_EQ(result.profile.chips[*neighbour].counters.Of(Opposite(link), kBytesReceived), sent);
      }
    }
    return result.profile;
  }

 private:
  struct Chip {
    Bytes before, after;
    std::vector<isa::Instruction> code;
    int free = 0;
    std::array<uint64_t, isa::kLinks.size()> sent = {};
  };

  // The two ends have their loops the other way round, and the sender's strides may be negative.
  void AddStep() {
    const int inner = dice_.Between(1, 3), outer = dice_.Between(1, 2), runs = inner * outer;
    std::vector<isa::Send> sends(chips_.size(), {.counts = {inner, outer}});
    std::vector<isa::Receive> receives(chips_.size(), {.counts = {outer, inner}});
    for (int chip = 0; chip < shape_.chips(); ++chip) {
      for (const Link link : isa::kLinks) {
        const std::optional<int> neighbour = shape_.Neighbour(chip, link);
        const int bytes =
            dice_.OneIn(3) ? chip_.parcel_bytes() * dice_.Between(1, 2) : dice_.Size(half_ / 4 / runs);
        const int pitch = bytes + dice_.Below(3);
        if (!neighbour || dice_.OneIn(3) || chips_[*neighbour].free + runs * pitch > 2 * half_) continue;
        Chip &from = chips_[chip], &to = chips_[*neighbour];
        const int base = dice_.Between(200, half_ - 200 - bytes), near = dice_.Between(-50, 50),
                  far = dice_.Between(-99, 99);
        CursorOf(sends[chip], link) = {base, {near, far}};
        CursorOf(receives[*neighbour], Opposite(link)) = {to.free, {pitch, outer * pitch}};
        BytesOf(sends[chip], link) = BytesOf(receives[*neighbour], Opposite(link)) = bytes;
        for (int run = 0; run < runs; ++run, to.free += pitch) {
          std::copy_n(&from.before[base + run % inner * near + run / inner * far], bytes, &to.after[to.free]);
          from.sent[static_cast<size_t>(link)] += bytes;
        }
      }
    }
    for (size_t chip = 0; chip < chips_.size(); ++chip) {
      chips_[chip].code.insert(chips_[chip].code.end(), {{sends[chip]}, {receives[chip]}});
    }
  }

  const isa::ChipConfig& chip_;
  isa::PodShape shape_;
  Dice& dice_;
  int half_;
  std::vector<Chip> chips_;
};

class Links : public testing::TestWithParam<Target> {
 protected:
  // Runs twice on each pod, as links outlive a program. Returns the retries and the rejects.
  static std::pair<uint64_t, uint64_t> CheckRandomTraffic(int seeds, double error_rate) {
    std::pair<uint64_t, uint64_t> counts;
    const bool large = GetParam().chip == "cloud";
    for (int seed = 0; seed < (large ? 1 : seeds) && !HasFailure(); ++seed) {
      SCOPED_TRACE(seed);
      Dice dice(seed);
      const isa::PodShape shape =
          large ? isa::PodShape{2, 1} : isa::PodShape{dice.Between(1, 3), 2, dice.OneIn(2)};
      sim::LinkOptions links = {
          .latency = dice.Size(100), .error_rate = error_rate, .seed = static_cast<uint32_t>(seed)};
      if (dice.OneIn(3) && !large) links.bandwidth = dice.Of({0.4, 0.75});
      Pod pod = Open(GetParam(), shape, links, seed);
      for (int run = 0; run < 2; ++run) {
        const Profile profile = RandomTraffic(pod.chip(), shape, dice).Check(pod);
        counts = {counts.first + Total(profile, kRetries), counts.second + Total(profile, kRejects)};
      }
    }
    return counts;
  }
};

INSTANTIATE_TEST_SUITE_P(Pod, Links, testing::ValuesIn(Targets({"tiny", "odd", "cloud"})),
                         testing::PrintToStringParamName());

TEST_P(Links, CarryRandomRunsAndSendNothingTwice) {
  EXPECT_THAT(CheckRandomTraffic(5, 0), testing::Pair(0, 0));
}

TEST_P(Links, MakeUpForFlitsThatAreCorruptedOrLost) {
  if (GetParam().backend == Backend::kIsa) GTEST_SKIP() << "its links are perfect";
  for (const double rate : {0.01, 0.2}) {
    EXPECT_THAT(CheckRandomTraffic(2, rate), testing::Pair(testing::Gt(0), testing::Gt(0))) << rate;
  }
}

TEST(ClockGates, ChangeNoCountOfTheLinks) {
  const auto counters_of = [](const char* chip) {
    Dice dice(1);
    Pod pod = Open({chip}, {2, 2}, {.latency = 3, .error_rate = 0.05}, /*stress_seed=*/1);
    return RandomTraffic(pod.chip(), pod.shape(), dice).Check(pod).counters;
  };
  EXPECT_TRUE(counters_of("gated") == counters_of("odd"));
}

}  // namespace
}  // namespace vtpu::pod_test
