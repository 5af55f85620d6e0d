// The reference figures were simulated with DRAMsim3 (University of Maryland Memory-Systems Research), commit
// 2981759, in its HBM2_8Gb_x128 configuration. A cycle is 1 ns.
#include "sim/hbm/timing_model.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <numeric>
#include <queue>

namespace vtpu::hbm {
namespace {

struct Access {
  uint64_t address;
  bool is_write = false;
};

uint64_t SplitMix64(uint64_t i) {
  uint64_t z = (i + 1) * 0x9E3779B97F4A7C15;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EB;
  return z ^ (z >> 31);
}

Access Reads(uint64_t i) { return {64 * i}; }
Access Writes(uint64_t i) { return {64 * i, true}; }
Access Mix(uint64_t i) { return i % 3 < 2 ? Reads(i / 3 * 2 + i % 3) : Writes((1 << 26) + i / 3); }
Access Random(uint64_t i) { return {64 * (SplitMix64(i) >> 37)}; }
Access BanksInTurn(uint64_t i) { return {16384 * i}; }
Access WholeRows(uint64_t i) { return {16384 * (i / 32) + 64 * (i % 32)}; }
Access OneBank(uint64_t i) { return {262144 * i}; }

// Requests are offered in order, as fast as the queues and these limits allow.
struct Traffic {
  Access (*access)(uint64_t);
  uint32_t count;
  Cycle interval = 0;
  uint32_t most_outstanding = UINT32_MAX;
};

struct Figures {
  double gb_per_second;
  double row_hit_rate;
  double mean_latency;
  Cycle median_latency;
};

Figures Measure(const Traffic& traffic, const MemoryDescription& memory = {}) {
  TimingModel model(memory);
  std::vector<Cycle> accepted;
  std::vector<Cycle> latencies;
  std::priority_queue<Cycle, std::vector<Cycle>, std::greater<>> answers;
  uint32_t outstanding = 0;
  for (Cycle now = 0; accepted.size() < traffic.count || model.NextStep() != kNever;) {
    for (; !answers.empty() && answers.top() <= now; answers.pop()) --outstanding;
    for (uint32_t i = accepted.size(); i < traffic.count && i * traffic.interval <= now; ++i) {
      const Access access = traffic.access(i);
      if (outstanding == traffic.most_outstanding || !model.HasRoom(access.address, access.is_write)) break;
      model.Submit(now, access.address, access.is_write, i);
      accepted.push_back(now);
      ++outstanding;
    }
    now = std::max(now + 1, std::ssize(accepted) * traffic.interval);
    for (const Completion& completion : model.RunUntil(now)) {
      latencies.push_back(completion.cycle - accepted[completion.tag]);
      if (traffic.most_outstanding < traffic.count) answers.push(completion.cycle);
    }
  }
  EXPECT_EQ(latencies.size(), traffic.count);
  const auto median = latencies.begin() + std::ssize(latencies) / 2;
  std::ranges::nth_element(latencies, median);
  return {.gb_per_second = 1.0 * model.counters().bytes() / model.DataEnd(),
          .row_hit_rate = 1.0 * model.counters().row_hits / traffic.count,
          .mean_latency = std::accumulate(latencies.begin(), latencies.end(), 0.0) / traffic.count,
          .median_latency = *median};
}

TEST(ReferenceTest, BandwidthsAgreeWithDramsim3) {
  const struct {
    const char* name;
    Traffic traffic;
    double gb_per_second;
    double row_hit_rate;
    double tolerance = 0.1;
  } patterns[] = {
      {"seq_read", {Reads, 262144}, 235.69, 0.9681},
      {"seq_write", {Writes, 262144}, 235.64, 0.9681},
      {"mix_2r1w", {Mix, 196608}, 202.57, 0.9662, 0.2},
      {"random_read", {Random, 262144}, 61.54, 0.0001},
      {"one_channel_stride", {BanksInTurn, 32768}, 7.83, 0},
      {"one_channel_rows", {WholeRows, 32768}, 29.51, 0.9669},
      {"one_bank_conflict", {OneBank, 8192}, 1.24, 0},
      {"seq_read_64_outstanding", {Reads, 262144, 0, 64}, 73.14, 0.9683},
      {"seq_read_256_outstanding", {Reads, 262144, 0, 256}, 215.69, 0.9683},
      {"seq_read_1_per_cycle", {Reads, 262144, 1}, 62.95, 0.9682},
  };
  for (const auto& pattern : patterns) {
    SCOPED_TRACE(pattern.name);
    const Figures figures = Measure(pattern.traffic);
    fmt::print("{:26} {:7.2f} GB/s, reference {:7.2f}\n", pattern.name, figures.gb_per_second,
               pattern.gb_per_second);
    EXPECT_NEAR(figures.gb_per_second, pattern.gb_per_second, pattern.tolerance * pattern.gb_per_second);
    EXPECT_NEAR(figures.row_hit_rate, pattern.row_hit_rate, 0.01);
  }
}

TEST(ReferenceTest, IdleLatenciesAgreeWithDramsim3) {
  const struct {
    const char* name;
    Traffic traffic;
    double mean;
    Cycle median;
  } patterns[] = {
      {"idle_row_hit", {Reads, 32, 100}, 17.4, 17},
      {"idle_row_closed", {BanksInTurn, 16, 100}, 31.0, 31},
      {"idle_row_conflict", {OneBank, 32, 100}, 44.6, 45},
      {"idle_random", {Random, 16384, 100}, 46.5, 31},
  };
  for (const auto& pattern : patterns) {
    SCOPED_TRACE(pattern.name);
    const Figures figures = Measure(pattern.traffic);
    fmt::print("{:26} {:7.1f} ns,   reference {:7.1f}\n", pattern.name, figures.mean_latency, pattern.mean);
    EXPECT_NEAR(figures.mean_latency, pattern.mean, 2);
    EXPECT_EQ(figures.median_latency, pattern.median);
  }
}

TEST(TimingModelTest, BandwidthFollowsTheDescription) {
  const Traffic traffic{Reads, 32768};
  const double full = Measure(traffic).gb_per_second;
  EXPECT_NEAR(Measure(traffic, {.channels = 2}).gb_per_second, full / 4, full / 100);
  EXPECT_NEAR(Measure(traffic, {.timing = {.burst = 4}}).gb_per_second, full / 2, full / 50);
}

TEST(TimingModelTest, EveryOrganisationAnswersEveryRequest) {
  const Traffic traffic{[](uint64_t i) { return Access{Random(i).address >> 10, i % 3 == 0}; }, 2000};
  EXPECT_GT(Measure(traffic, {.channels = 1, .bank_groups = 1, .banks_per_group = 1}).gb_per_second, 0);
  EXPECT_GT(Measure(traffic, {.channels = 1, .bank_groups = 8, .banks_per_group = 8}).gb_per_second, 0);
}

TEST(TimingModelTest, RefreshGoesOnWhileIdle) {
  const DramTiming timing;
  const Cycle refresh = Cycle{1'000'000'000} * timing.refi;
  TimingModel model({});
  model.Submit(0, 0, false, 0);
  model.Submit(refresh + 10, 0, false, 1);
  EXPECT_EQ(model.RunUntil(kNever).back().cycle,
            refresh + timing.rfc + timing.rcd + timing.cl + timing.burst);
}

TEST(TimingModelTest, IdealMemoryHasOneLatency) {
  EXPECT_EQ(Measure({OneBank, 1000}, {.ideal = true}).mean_latency, 16);
}

}  // namespace
}  // namespace vtpu::hbm
