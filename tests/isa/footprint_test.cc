#include "sw/isa/footprint.h"

#include <gtest/gtest.h>

#include "sw/isa/disassembler.h"
#include "sw/isa/encoder.h"
#include "tests/isa/legal_instructions.h"
#include "tests/isa/model_run.h"
#include "tests/refusal.h"

namespace vtpu::isa {
namespace {

using Ranges = std::vector<Range>;

// Instructions that write all of the buffer outside `reads` and `writes`, and read all outside `writes`.
std::vector<Instruction> Bystanders(const Footprint& footprint) {
  std::vector<Instruction> code;
  const auto cover = [&](const Ranges& ranges, std::string& bytes) {
    for (const auto& [space, begin, end] : ranges) {
      if (space == Space::kBuffer) bytes.replace(begin, end - begin, end - begin, 'x');
    }
  };
  const auto for_each_gap = [](const std::string& bytes, const auto& visit) {
    for (size_t begin = 0, end = 0; (begin = bytes.find(' ', end)) != std::string::npos;) {
      end = bytes.find('x', begin);
      visit(Cursor{kCrowdedBytes + begin}, Cursor{begin}, end - begin);
    }
  };
  std::string bytes = std::string(kCrowdedBytes, ' ') + 'x';
  cover(footprint.writes, bytes);
  for_each_gap(bytes, [&](Cursor memory, Cursor buffer, size_t size) {
    code.push_back({Store{{}, memory, buffer, size}});
  });
  code.push_back({Sync{Unit::kStore}, {.signals = Bit(Unit::kLoad)}});
  code.push_back({Sync{Unit::kLoad}, {.waits = Bit(Unit::kStore)}});
  cover(footprint.reads, bytes);
  for_each_gap(bytes, [&](Cursor memory, Cursor buffer, size_t size) {
    code.push_back({Load{{}, memory, buffer, size}});
  });
  return code;
}

TEST(FootprintTest, NothingOutsideItRaces) {
  int raced_without = 0;
  for (int seed = 0; seed < 3000; ++seed) {
    Dice dice(seed);
    std::vector<Instruction> code = LegalInstructions(dice);
    if (code[0].unit() == Unit::kLoad || code[0].unit() == Unit::kStore) continue;
    Footprint all = FootprintOf(code.front());
    if (code.size() > 1) std::ranges::copy(FootprintOf(code.back()).reads, std::back_inserter(all.reads));
    const auto run_beside = [&](const Footprint& footprint) {
      std::vector<Instruction> both = Bystanders(footprint);
      both.insert(both.end(), code.begin(), code.end());
      both.push_back({Halt{}});
      return RunOnModel(Encode(both));
    };
    ASSERT_EQ(run_beside(all).problem, "") << ToString(code.front()) << '\n' << ToString(code.back());
    raced_without += run_beside({}).raced ? 1 : 0;
  }
  EXPECT_GT(raced_without, 1500);
}

TEST(FootprintTest, LeavesOutTheGapsBetweenRuns) {
  const Footprint footprint = FootprintOf(
      {Load{.counts = {2}, .memory = {100, {-50}}, .buffer = {0, {4}}, .bytes = 8, .round = true}});
  EXPECT_EQ(footprint.reads, (Ranges{{Space::kMemory, 50, 58}, {Space::kMemory, 100, 108}}));
  EXPECT_EQ(footprint.writes, (Ranges{{Space::kBuffer, 0, 8}}));
}

TEST(FootprintTest, LeavesOutAConvolutionsPadding) {
  const Footprint footprint = FootprintOf({Matrix{.counts = {8, 3},
                                                  .source = {96, {4, 4}},
                                                  .accumulator = {2, {1}},
                                                  .guard0 = {-1, {1, 1}, 8},
                                                  .lanes = 4}});
  EXPECT_EQ(footprint.reads, (Ranges{{Space::kBuffer, 100, 132}}));
  EXPECT_EQ(footprint.writes, (Ranges{{Space::kAccumulators, 2, 10}}));
}

TEST(FootprintTest, StaysSmallForHugeNests) {
  const Footprint footprint =
      FootprintOf({Store{.counts = {60000, 5000}, .buffer = {0, {2, 200000}}, .bytes = 1}});
  EXPECT_EQ(footprint.reads, (Ranges{{Space::kBuffer, 0, 59999 * 2 + 4999 * 200000 + 1}}));
}

TEST(FootprintTest, RefusesAnAddressInARegister) {
  EXPECT_THAT([] { FootprintOf({Read{1, Value::Register(3)}}); }, Refuses("depends on r3"));
}

}  // namespace
}  // namespace vtpu::isa
