// The rates and the extremes of the MXU, the activation stage, the vector unit and the transposer.
#include <algorithm>

#include "tb/units/each_chip.h"

namespace vtpu::tb {
namespace {

using isa::Activity;
using isa::ChipConfig;
using isa::Element;
using isa::Unit;

// ---- The MXU, with its weight FIFO and accumulators ----

VTPU_SUITE_ON_EACH_CHIP(Mxu);

// Each of `tiles` tiles meets `rows` rows, which go to two accumulator rows in turn. `rows` is even.
Operations Product(const ChipConfig& chip, int tiles, int rows, Element element = Element::kInt8,
                   int taps = 0) {
  return {isa::Weights{
              .counts = {chip.array, tiles}, .source = {1, {9, 5}}, .element = element, .lanes = chip.array},
          isa::Matrix{.counts = {2, rows / 2, tiles},
                      .source = {3, {7, 14, 1}},
                      .accumulator = {0, {1}},
                      .element = element,
                      .lanes = chip.array,
                      .tile_loops = 2,
                      .reduce = 0b110,
                      .taps = taps}};
}

TEST_P(Mxu, TakesARowACycle) {
  const auto make = [](const ChipConfig& chip, int pairs) { return Product(chip, 1, 2 * pairs); };
  EXPECT_EQ(CyclesForEach(GetParam(), Unit::kMatrix, make), 2);
}

TEST(MxuBf16, TakesARowACycle) {
  const auto make = [](const ChipConfig& chip, int pairs) {
    return Product(chip, 1, 2 * pairs, Element::kBf16);
  };
  EXPECT_EQ(CyclesForEach("tiny", Unit::kMatrix, make), 2);
}

TEST_P(Mxu, TakesANewTileEveryNCycles) {
  int size = 0;
  const double cycles = CyclesForEach(GetParam(), Unit::kMatrix, [&](const ChipConfig& chip, int tiles) {
    size = chip.array;
    return Product(chip, tiles, 2);
  });
  EXPECT_EQ(cycles, size);
}

TEST_P(Mxu, ChangesTilesWithNoGap) {
  const auto make = [](const ChipConfig& chip, int tiles) { return Product(chip, tiles, 8); };
  EXPECT_EQ(CyclesForEach(GetParam(), Unit::kMatrix, make), 8);
}

TEST_P(Mxu, AFilterCostsOneCycleLessThanItsTapsAfterEachTile) {
  const auto make = [](const ChipConfig& chip, int tiles) {
    return Product(chip, tiles, 8, Element::kInt8, 3);
  };
  EXPECT_EQ(CyclesForEach(GetParam(), Unit::kMatrix, make), 8 + 2);
}

TEST_P(Mxu, AnInstructionDoesNotWaitForTheArrayToEmpty) {
  constexpr int kRows = 32;
  int size = 0;
  const double cycles = CyclesForEach(GetParam(), Unit::kMatrix, [&](const ChipConfig& chip, int count) {
    size = chip.array;
    Operations operations = {Product(chip, count, kRows)[0]};
    operations.insert(operations.end(), count, Product(chip, 1, kRows)[1]);
    return operations;
  });
  EXPECT_LT(cycles, kRows + 2 * size);
}

TEST_P(Mxu, TheFifoHoldsItsTilesAndThenMakesTheWeightsWait) {
  UnitBench bench(GetParam(), Unit::kMatrix, 1, Pace::kFlatOut);
  const ChipConfig& chip = bench.chip();
  bench.Run({Product(chip, chip.weight_tiles, 2)[0]});
  bench.Run({Product(chip, chip.weight_tiles, 2)[1]});

  constexpr int kManyTiles = 100;
  bench.buffer().reads = 0;
  bench.Start({Product(chip, kManyTiles, 2)[0]});
  bench.harness().Run(2 * kManyTiles * chip.array);
  EXPECT_LT(bench.buffer().reads, kManyTiles * chip.array / 2);
}

// Every operand is 255 from its zero point, and every row adds to the same sums, until they wrap.
TEST_P(Mxu, SumsTheGreatestProductsPast32Bits) {
  UnitBench bench(GetParam(), Unit::kMatrix, 1);
  const int size = bench.chip().array;
  std::ranges::fill(bench.buffer().bytes, std::byte{0x80});
  const isa::Matrix matrix = {.counts = {17'000}, .lanes = size, .zero = 127, .reduce = 1};
  bench.Run({isa::Weights{.counts = {size}, .lanes = size, .zero = 127}, matrix});
  std::ranges::fill_n(bench.buffer().bytes.begin() + 100, size, std::byte{0xff});
  bench.Run(
      {isa::Weights{.counts = {size}, .source = {100}, .element = Element::kUint8, .lanes = size}, matrix});
  EXPECT_EQ(bench.CyclesIn(Activity::kBusy), 2 * matrix.counts[0]);
}

TEST_P(Mxu, BlamesTheBufferForRowsThatComeLate) {
  int64_t waits = 0;
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    UnitBench bench(GetParam(), Unit::kMatrix, seed);
    const int size = bench.chip().array;
    bench.Run({isa::Weights{.counts = {size}, .lanes = size},
               isa::Matrix{.counts = {1000}, .lanes = size, .reduce = 1}});
    waits += bench.CyclesIn(Activity::kBuffer);
    EXPECT_LT(bench.CyclesIn(Activity::kSetup), 50) << "it fills and drains its pipeline only once";
  }
  EXPECT_GT(waits, 1000);
}

// ---- The activation stage ----

VTPU_SUITE_ON_EACH_CHIP(Activate);

isa::Activate Requantize(const ChipConfig& chip, int rows, int channel_stride) {
  return {.counts = {rows},
          .target = {4096, {chip.rescalers}},
          .channel = {0, {channel_stride}},
          .lanes = chip.rescalers,
          .biased = true,
          .scaling = isa::Scaling::kChannel,
          .multipliers = 1000,
          .exponents = 2000};
}

TEST_P(Activate, DrainsARowACycle) {
  const auto make = [](const ChipConfig& chip, int rows) { return Operations{Requantize(chip, rows, 0)}; };
  EXPECT_EQ(CyclesForEach(GetParam(), Unit::kActivate, make), 1);
}

TEST_P(Activate, NewChannelsCostACycleForEachArray) {
  const auto make = [](const ChipConfig& chip, int rows) { return Operations{Requantize(chip, rows, 1)}; };
  EXPECT_EQ(CyclesForEach(GetParam(), Unit::kActivate, make), 1 + 3);
}

// ---- The vector unit ----

VTPU_SUITE_ON_EACH_CHIP(Vector);

// Each step loads a row, adds it to the last step's result, and stores that.
Operations RunningSum(const ChipConfig& chip, int slots, int steps) {
  const int row = 4 * chip.vector_lanes;
  return {isa::Vector{.counts = {slots, 1, steps},
                      .stream0 = {0, {row, 0, 4}},
                      .stream1 = {4096, {row, 0, 4}},
                      .lanes = chip.vector_lanes,
                      .reduce = 0b100,
                      .formats = {{{.element = Element::kInt32}, {.element = Element::kInt32}}},
                      .steps = {{{.op = isa::VectorOp::kAdd,
                                  .b = isa::kSourceLoaded,
                                  .c = isa::kSourceConstant,
                                  .seed = true,
                                  .store = 1,
                                  .when = isa::StoreWhen::kAlways}}}}};
}

TEST_P(Vector, TakesACycleForEachSlotWhenAllAreUsed) {
  const auto make = [](const ChipConfig& chip, int steps) {
    return RunningSum(chip, isa::kVectorSlots, steps);
  };
  EXPECT_EQ(CyclesForEach(GetParam(), Unit::kVector, make), isa::kVectorSlots);
}

TEST_P(Vector, AStepOnOneSlotTakesNoLongerThanOnAll) {
  const auto make = [](const ChipConfig& chip, int steps) { return RunningSum(chip, 1, steps); };
  EXPECT_LE(CyclesForEach(GetParam(), Unit::kVector, make), isa::kVectorSlots);
}

// ---- The transposer ----

VTPU_SUITE_ON_EACH_CHIP(Transpose);

TEST_P(Transpose, ReadsOneBlockWhileItWritesAnother) {
  int side = 0;
  const double cycles = CyclesForEach(GetParam(), Unit::kTranspose, [&](const ChipConfig& chip, int blocks) {
    side = chip.row_bytes / 4;
    return Operations{isa::Transpose{.counts = {blocks},
                                     .source = {0, {side * side}},
                                     .target = {3000, {side * side}},
                                     .rows = side,
                                     .columns = side,
                                     .source_pitch = side,
                                     .target_pitch = side}};
  });
  EXPECT_EQ(cycles, side);
}

}  // namespace
}  // namespace vtpu::tb
