// The FIFOs and the RAM.
#include <gtest/gtest.h>

#include <array>
#include <optional>

#include "Vtb_storage_tiny.h"
#include "tb/harness/streams.h"

namespace vtpu::tb {
namespace {

constexpr int kDeep = 2;

struct FifoBench {
  FifoBench(int number, uint64_t seed, Pace pace)
      : harness(seed, pace),
        pins(harness.Load<Vtb_storage_tiny>()),
        scoreboard(harness, "the FIFO"),
        source(harness, {pins.in_valid_i[number], pins.in_ready_o[number]},
               [this, number](uint32_t item) { pins.in_i[number] = item; }),
        sink(
            harness, "the FIFO", {pins.out_valid_o[number], pins.out_ready_i[number]},
            [this, number] { return pins.out_o[number]; }, [this](uint32_t item) { scoreboard.Check(item); }),
        counter(harness, [this, number] {
          if (number == kDeep) harness.Require(pins.deep_empty_o == (held == 0), "`empty` is wrong");
          held += pins.in_valid_i[number] && pins.in_ready_o[number];
          held -= pins.out_valid_o[number] && pins.out_ready_i[number];
        }) {
    harness.Reset();
  }

  void Send(int items) {
    for (int i = 0; i < items; ++i) {
      const uint32_t item = harness.dice().Bits();
      source.Send(item);
      scoreboard.Expect(item);
    }
  }

  int64_t Drain() {
    return harness.RunUntil("the items", [this] { return scoreboard.settled(); });
  }

  Harness harness;
  Vtb_storage_tiny& pins;
  int held = 0;
  Scoreboard<uint32_t> scoreboard;
  Source<uint32_t> source;
  Sink<uint32_t> sink;
  Monitor counter;
};

using Fifo = testing::TestWithParam<int>;
INSTANTIATE_TEST_SUITE_P(Bench, Fifo, testing::Values(0, 1, kDeep));

TEST_P(Fifo, KeepsOrderUnderStalls) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    FifoBench bench(GetParam(), seed, Pace::kStalling);
    bench.Send(2000);
    bench.Drain();
    bench.harness.Run(100);
    EXPECT_EQ(bench.held, 0);
  }
}

TEST_P(Fifo, MovesAnItemACycle) {
  FifoBench bench(GetParam(), 1, Pace::kFlatOut);
  bench.Send(100);
  EXPECT_EQ(bench.Drain(), 100 + (GetParam() == kDeep ? 2 : 1));
}

TEST_P(Fifo, HoldsItsDepth) {
  constexpr std::array kCapacities = {2, 5, 8 + 1};  // The deep one's head is outside its RAM.
  FifoBench bench(GetParam(), 1, Pace::kFlatOut);
  bench.sink.blocked = true;
  bench.Send(20);
  bench.harness.Run(30);
  EXPECT_EQ(bench.held, kCapacities.at(GetParam()));
  bench.sink.blocked = false;
  bench.Drain();
}

TEST(Ram, WritesOnlyStrobedPartsAndHoldsWhatItRead) {
  constexpr int kWords = 12;
  Harness harness(1);
  Vtb_storage_tiny& ram = harness.Load<Vtb_storage_tiny>();
  Dice& dice = harness.dice();
  harness.Reset();
  std::array<uint32_t, kWords> words = {};
  std::optional<uint32_t> read;
  for (int cycle = 0; cycle < 5000; ++cycle) {
    const bool fills = cycle < kWords;
    ram.write_i = fills || dice.OneIn(2);
    ram.write_address_i = fills ? cycle : dice.Below(kWords);
    ram.write_strobes_i = fills || dice.OneIn(3) ? 0xf : dice.Below(16);
    ram.write_data_i = dice.Bits();
    ram.read_address_i = dice.Below(kWords);
    ram.read_i = !fills && dice.OneIn(2) && !(ram.write_i && ram.read_address_i == ram.write_address_i);
    harness.Tick([&] { EXPECT_EQ(ram.read_data_o, read.value_or(ram.read_data_o)); });
    ASSERT_FALSE(HasFailure()) << "in cycle " << cycle;

    if (ram.read_i) read = words[ram.read_address_i];
    for (int byte = 0; byte < 4 && ram.write_i; ++byte) {
      const uint32_t mask = (ram.write_strobes_i >> byte & 1) * 0xffU << 8 * byte;
      words[ram.write_address_i] = (words[ram.write_address_i] & ~mask) | (ram.write_data_i & mask);
    }
  }
}

}  // namespace
}  // namespace vtpu::tb
