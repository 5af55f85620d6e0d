#include <gtest/gtest.h>

#include <algorithm>
#include <set>

#include "sw/support/error.h"
#include "tests/random/programs.h"

namespace vtpu::random_programs {
namespace {

using isa::Unit;

// No size is a preset's, the array is no power of two, and the buffer is as small as the generator takes.
isa::ChipConfig LeastChip() {
  isa::ChipConfig chip = isa::Preset("tiny");
  chip.name = "least";
  chip.array = 7;
  chip.rescalers = 3;
  chip.vector_lanes = 1;
  chip.buffer_bytes = 448;
  chip.buffer_banks = 2;
  chip.accumulator_rows = 4;
  chip.weight_tiles = 3;
  chip.queue_words = 16;
  return chip;
}

void ExpectHalts(const Outcome& outcome) {
  EXPECT_FALSE(outcome.fault) << ToString(*outcome.fault);
  EXPECT_FALSE(outcome.race) << ToString(*outcome.race);
}

class RandomProgramsTest : public testing::TestWithParam<std::string> {
 protected:
  const isa::ChipConfig chip = GetParam() == "least" ? LeastChip() : isa::Preset(GetParam());
  const int seeds = chip.array > 16 ? 1 : 12;
};

TEST_P(RandomProgramsTest, HaltWithoutARaceWhateverUndefinedStateHolds) {
  for (int seed = 0; seed < seeds; ++seed) {
    SCOPED_TRACE(seed);
    const TestProgram program = LegalProgram(chip, seed);
    const Outcome first = RunOnModel(chip, program, 1);
    const Outcome second = RunOnModel(chip, program, 2);
    ExpectHalts(first);
    EXPECT_EQ(Difference(program, first.window, second.window), "");
    EXPECT_EQ(first.marks, second.marks);
  }
}

TEST_P(RandomProgramsTest, GiveTheSameResultsWithoutOverlap) {
  const TestProgram program = LegalProgram(chip, 1, {.length = 40});
  const TestProgram serial = LegalProgram(chip, 1, {.length = 40, .overlap = false});
  const Outcome outcome = RunOnModel(chip, serial);
  ExpectHalts(outcome);
  EXPECT_NE(program.words, serial.words);
  EXPECT_EQ(Difference(program, RunOnModel(chip, program).window, outcome.window), "");
}

TEST_P(RandomProgramsTest, FaultAsAnnounced) {
  std::set<isa::Fault> causes;
  for (int seed = 0; seed < std::min(seeds, 2); ++seed) {
    for (const FaultyProgram& faulty : FaultyPrograms(chip, seed)) {
      SCOPED_TRACE(faulty.name);
      const Outcome outcome = RunOnModel(chip, faulty.program);
      ASSERT_TRUE(outcome.fault);
      SCOPED_TRACE(ToString(*outcome.fault));
      EXPECT_EQ(outcome.fault->cause, faulty.cause);
      EXPECT_EQ(outcome.fault->unit, faulty.unit);
      if (faulty.word) {
        EXPECT_EQ(outcome.fault->word, *faulty.word);
      }
      causes.insert(faulty.cause);
    }
  }
  // All that one chip can have. tests/pod has the links'.
  EXPECT_EQ(causes.size(), static_cast<size_t>(isa::Fault::kLinkDead) - 1);
}

INSTANTIATE_TEST_SUITE_P(Chips, RandomProgramsTest,
                         testing::Values("tiny", "ulx3s", "tangnano20k", "edge", "cloud", "least"),
                         [](const auto& chip) { return chip.param; });

TEST(RandomPrograms, DependOnTheSeedAlone) {
  const isa::ChipConfig chip = isa::Preset("tiny");
  EXPECT_EQ(LegalProgram(chip, 5).words, LegalProgram(chip, 5).words);
  EXPECT_EQ(LegalProgram(chip, 5).window, LegalProgram(chip, 5).window);
  EXPECT_NE(LegalProgram(chip, 5).words, LegalProgram(chip, 6).words);
}

TEST(RandomPrograms, UseOnlyTheChosenUnitsAndTheirHelpers) {
  const isa::ChipConfig chip = isa::Preset("tiny");
  const int32_t mxu = Bit(Unit::kWeights) | Bit(Unit::kMatrix) | Bit(Unit::kActivate);
  const int32_t links = Bit(Unit::kSend) | Bit(Unit::kReceive);
  for (int unit = 0; unit < isa::kUnits; ++unit) {
    const int32_t chosen = 1 << unit;
    const TestProgram program =
        LegalProgram(chip, unit, {.units = chosen, .length = 30, .looped_links = true});
    ExpectHalts(RunOnModel(chip, program));
    int32_t used = 0;
    for (const uint64_t bits : program.words) {
      const isa::Word word = isa::Word::Unpack(bits);
      if (word.opcode == isa::Opcode::kRun) used |= Bit(word.unit);
      if (IsScalar(word.opcode) || word.ra != 0) used |= Bit(Unit::kSequencer);
    }
    EXPECT_EQ(used, chosen | Bit(Unit::kLoad) | Bit(Unit::kStore) | ((chosen & mxu) != 0 ? mxu : 0) |
                        ((chosen & links) != 0 ? links : 0))
        << unit;
  }
}

TEST(RandomPrograms, NameTheEarliestResultThatDiffers) {
  const isa::ChipConfig chip = isa::Preset("tiny");
  const TestProgram program = LegalProgram(chip, 1, {.units = Bit(Unit::kTranspose), .length = 10});
  const std::vector<std::byte> expected = RunOnModel(chip, program).window;
  std::vector<std::byte> actual = expected;
  actual[0] = ~actual[0];
  EXPECT_NE(Difference(program, expected, actual).find("where nothing is stored"), std::string::npos);
  actual.back() = ~actual.back();
  EXPECT_NE(Difference(program, expected, actual).find("halt"), std::string::npos);
  actual[program.exhibits[0].offset] = ~actual[program.exhibits[0].offset];
  EXPECT_NE(Difference(program, expected, actual).find("transpose"), std::string::npos);
}

TEST(RandomPrograms, ShrinkToWhatFails) {
  const isa::ChipConfig chip = isa::Preset("tiny");
  const auto turns_blocks = [&](const Options& options) {
    return std::ranges::any_of(LegalProgram(chip, 1, options).words, [](uint64_t bits) {
      return isa::Word::Unpack(bits).unit == Unit::kTranspose &&
             isa::Word::Unpack(bits).opcode == isa::Opcode::kRun;
    });
  };
  const Options least = Shrink({}, turns_blocks);
  EXPECT_TRUE(turns_blocks(least));
  EXPECT_FALSE(least.overlap);
  EXPECT_EQ(least.units & chip.units(), isa::Bit(Unit::kTranspose));
  EXPECT_EQ(least.length - std::ssize(least.skipped), 1);
}

TEST(RandomPrograms, RefuseABufferOfAFewRows) {
  isa::ChipConfig chip = LeastChip();
  chip.buffer_bytes -= 32;
  EXPECT_THROW(LegalProgram(chip, 1), InputError);
}

}  // namespace
}  // namespace vtpu::random_programs
