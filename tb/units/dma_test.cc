// Load and store on AXI4. AxiMemory checks the protocol in every test.
#include <algorithm>

#include "tb/units/each_chip.h"

namespace vtpu::tb {
namespace {

using isa::Activity;
using isa::ChipConfig;
using isa::Unit;

VTPU_SUITE_ON_EACH_CHIP(Dma);

constexpr int kLongRun = 6000;

isa::Operation Copy(Unit unit, int memory, int buffer, int bytes) {
  if (unit == Unit::kLoad) return isa::Load{.memory = {memory}, .buffer = {buffer}, .bytes = bytes};
  return isa::Store{.memory = {memory}, .buffer = {buffer}, .bytes = bytes};
}

TEST_P(Dma, CopiesAcrossAPageBoundaryAtEveryAlignment) {
  for (const Unit unit : {Unit::kLoad, Unit::kStore}) {
    UnitBench bench(GetParam(), unit, 1);
    const int beat = bench.chip().port_bytes;
    for (int before = 0; before <= beat + 1; ++before) {
      for (int after = before == 0 ? 1 : 0; after <= beat + 1; ++after) {
        bench.Run({Copy(unit, isa::kPageBytes - before, bench.harness().dice().Below(1000), before + after)});
      }
    }
    bench.Run({Copy(unit, isa::kPageBytes - 1001, 3, kLongRun)});
  }
}

TEST_P(Dma, StoresMoveABeatACycleOnEveryPort) {
  const auto make = [](const ChipConfig& chip, int count) {
    return Operations{Copy(Unit::kStore, 0, 0, 2 * count * chip.memory_ports * chip.port_bytes)};
  };
  EXPECT_EQ(CyclesForEach(GetParam(), Unit::kStore, make), 2);
}

// `odd` keeps too few bytes in flight to cover even the shortest latency.
TEST(Load, MovesABeatACycleDespiteLatency) {
  const auto cycles = [](int beats) {
    UnitBench bench("tiny", Unit::kLoad, 1, Pace::kFlatOut);
    bench.memory().latency = 20;
    return bench.Run({Copy(Unit::kLoad, 0, 0, beats * bench.chip().port_bytes)});
  };
  EXPECT_EQ(cycles(1024) - cycles(512), 512);
}

TEST_P(Dma, LoadsKeepDmaBytesInFlight) {
  UnitBench bench(GetParam(), Unit::kLoad, 1, Pace::kFlatOut);
  bench.memory().latency = 1000;
  bench.Start({Copy(Unit::kLoad, 0, 0, kLongRun)});
  bench.harness().Run(500);
  EXPECT_EQ(bench.memory().beats_asked * bench.chip().port_bytes, bench.chip().dma_bytes);
  EXPECT_GT(bench.CyclesIn(Activity::kMemory), 400);
}

TEST_P(Dma, ALoadAsksBeforeTheLastHasItsData) {
  UnitBench bench(GetParam(), Unit::kLoad, 1, Pace::kFlatOut);
  bench.memory().latency = 1000;
  EXPECT_LT(bench.Run({Copy(Unit::kLoad, 0, 0, 4), Copy(Unit::kLoad, 100, 4, 4)}), 1100);
  EXPECT_EQ(bench.memory().bursts, 2);
}

// AXI orders nothing between ports, so this fails if the second is announced before the first is answered.
TEST_P(Dma, ALaterStoreWins) {
  UnitBench bench(GetParam(), Unit::kStore, 1);
  for (int round = 0; round < 50; ++round) {
    bench.Run({Copy(Unit::kStore, 0, round, 8), Copy(Unit::kStore, 0, round + 100, 8)});
  }
}

TEST_P(Dma, CompletesItsBurstsWhenStoppedAndWritesNoWrongByte) {
  for (const Unit unit : {Unit::kLoad, Unit::kStore}) {
    UnitBench bench(GetParam(), unit, 1);
    for (int round = 0; round < 30; ++round) {
      std::ranges::fill(bench.memory().bytes, std::byte{0});
      bench.Start({Copy(unit, 0, 0, kLongRun)});
      bench.harness().Run(bench.harness().dice().Size(300));
      bench.Abort();
      const std::vector<std::byte>& window = bench.memory().bytes;
      EXPECT_TRUE(std::equal(
          window.begin(), window.begin() + kLongRun, bench.buffer().bytes.begin(),
          [](std::byte stored, std::byte held) { return stored == std::byte{0} || stored == held; }));
      bench.Run({Copy(unit, round, 7, 100)});
    }
  }
}

}  // namespace
}  // namespace vtpu::tb
