// The address generator, against `base + sum(index * stride)`.
#include <fmt/ranges.h>
#include <gtest/gtest.h>

#include <array>
#include <tuple>

#include "Vtb_walker_tiny.h"
#include "tb/harness/streams.h"
#include "tests/random/shapes.h"

namespace vtpu::tb {
namespace {

using isa::kMaxLoops;

constexpr int kCursors = 3;  // The last is a guard.

// The two inner indices, the `first` and `last` bits, the positions and the limit.
using Visit = std::tuple<std::array<uint16_t, 2>, int, int, std::array<uint32_t, kCursors>, uint32_t>;

class WalkerBench {
 public:
  WalkerBench(uint64_t seed, Pace pace)
      : harness(seed, pace),
        pins_(harness.Load<Vtb_walker_tiny>()),
        scoreboard_(harness, "indices, first, last, positions and limit"),
        sink_(
            harness, "the walker", {pins_.valid_o, pins_.ready_i},
            [this] {
              return Visit{std::to_array(ArrayOf(pins_.indices_o)), pins_.first_o, pins_.last_o,
                           std::to_array(ArrayOf(pins_.positions_o)), pins_.limit_o};
            },
            [this](const Visit& visit) { scoreboard_.Check(visit); }) {
    pins_.set_i = pins_.start_i = 0;
    harness.Reset();
  }

  // Walks a nest with full-range bases and strides, and returns the cycles from the start to its end.
  int64_t Walk(const isa::Counts& counts) {
    Dice& dice = harness.dice();
    std::array<isa::Cursor, kCursors> cursors;
    for (int number = 0; isa::Cursor & cursor : cursors) {
      const int operands = isa::kCursorOperands * number++;
      cursor.base = dice.Integer();
      Set(operands + isa::kBaseOperand, cursor.base.offset);
      uint32_t inner = 0;  // How far the inner loops have gone when they restart.
      for (int loop = 0; loop < kMaxLoops; ++loop) {
        const uint32_t stride = cursor.strides[loop] = dice.Integer();
        Set(operands + loop, stride - inner);
        inner += stride * (counts[loop] - 1);
      }
    }
    const uint32_t limit = dice.Integer();
    Set(isa::kCursorOperands * (kCursors - 1) + isa::kLimitOperand, limit);
    for (int loop = 0; loop < kMaxLoops; ++loop) {
      Set(isa::kCountOperand + loop, (counts[loop] - 1) | dice.Bits() << isa::kCountBits);
    }
    Set(dice.Between(isa::kFieldOperand, 255), dice.Bits());  // One of the unit's own.

    for (reference::Iteration at(counts); at; ++at) {
      Visit visit = {{}, 0, 0, {}, limit};
      auto& [indices, first, last, positions, unused] = visit;
      for (size_t loop = 0; loop < indices.size(); ++loop) indices[loop] = at.index(loop);
      for (int loop = 0; loop < kMaxLoops; ++loop) {
        first |= (at.index(loop) == 0) << loop;
        last |= (at.index(loop) == counts[loop] - 1) << loop;
      }
      for (int number = 0; number < kCursors; ++number) positions[number] = at.Position(cursors[number]);
      scoreboard_.Expect(visit);
    }
    Pulse(pins_.start_i);
    const int64_t cycles = harness.RunUntil("the walk", [this] { return scoreboard_.settled(); });
    harness.Require(!pins_.valid_o, "the walker goes on past its last iteration");
    return cycles;
  }

  Harness harness;

 private:
  void Pulse(uint8_t& pin) {
    pin = 1;
    harness.Tick();
    pin = 0;
  }

  void Set(int operand, uint32_t value) {
    pins_.operand_i = operand;
    pins_.value_i = value;
    Pulse(pins_.set_i);
    pins_.value_i = ~value;
    harness.Tick();
  }

  Vtb_walker_tiny& pins_;
  Scoreboard<Visit> scoreboard_;
  Sink<Visit> sink_;
};

TEST(Walker, VisitsRandomNestsUnderStalls) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    WalkerBench bench(seed, Pace::kStalling);
    for (int nest = 0; nest < 30; ++nest) {
      bench.Walk(random_programs::RandomCounts(bench.harness.dice(), 0, kMaxLoops, 400));
    }
  }
}

TEST(Walker, TakesAnIterationACycleWhicheverLoopAdvances) {
  WalkerBench bench(1, Pace::kFlatOut);
  EXPECT_EQ(bench.Walk({}), 1);
  EXPECT_EQ(bench.Walk({2, 2, 2, 2, 2, 2, 2, 3}), 384);
}

TEST(Walker, ReachesTheGreatestCount) {
  constexpr int kMost = 1 << isa::kCountBits;
  EXPECT_EQ(WalkerBench(1, Pace::kFlatOut).Walk({1, kMost}), kMost);
}

}  // namespace
}  // namespace vtpu::tb
