#include "sw/profile/attribution.h"

#include <gtest/gtest.h>

#include "sw/isa/instruction.h"

namespace vtpu::profile {
namespace {

using enum isa::Activity;
using enum isa::Unit;
using isa::Bit;

struct Doing {
  isa::Unit unit;
  isa::Activity activity;
  int waits_for = 0;
};

sim::ChipState State(std::initializer_list<Doing> units) {
  sim::ChipState state;
  for (const auto& [unit, activity, waits_for] : units) {
    state.units[static_cast<size_t>(unit)] = {activity, static_cast<uint16_t>(waits_for)};
  }
  return state;
}

isa::Program Loads(std::initializer_list<int> signals) {
  isa::Program program;
  program.chip.array = 4;
  for (const int mask : signals) {
    program.words.push_back(
        isa::Word{.value = isa::Control{.signals = mask}.Pack(), .unit = kLoad, .opcode = isa::Opcode::kRun}
            .Pack());
  }
  return program;
}

Cause CauseOf(std::initializer_list<Doing> units) { return Attribution(Loads({})).Judge(State(units)).cause; }

TEST(AttributionTest, FollowsWaitsToTheUnitThatWorks) {
  EXPECT_EQ(CauseOf({{kMatrix, kSemaphore, Bit(kActivate)},
                     {kActivate, kSemaphore, Bit(kStore)},
                     {kStore, kMemory},
                     {kVector, kBusy}}),
            Cause::kOutputs);
  EXPECT_EQ(
      CauseOf({{kMatrix, kSemaphore, Bit(kLoad)}, {kLoad, kSemaphore, Bit(kVector)}, {kVector, kSetup}}),
      Cause::kVector);
}

TEST(AttributionTest, ADrainingArrayBlamesOnlyAnotherUnitThatWorks) {
  EXPECT_EQ(CauseOf({{kMatrix, kSetup, Bit(kActivate)}, {kActivate, kSemaphore, Bit(kMatrix)}}),
            Cause::kPipeline);
  EXPECT_EQ(CauseOf({{kMatrix, kSetup, Bit(kActivate)}, {kActivate, kBusy}}), Cause::kActivate);
}

TEST(AttributionTest, AnIdleMxuBlamesComputingBeforeCopiesAndTheSequencer) {
  EXPECT_EQ(CauseOf({{kSequencer, kBusy}, {kLoad, kBusy}, {kTranspose, kBusy}}), Cause::kTranspose);
  EXPECT_EQ(CauseOf({{kSequencer, kBusy}, {kLoad, kMemory}}), Cause::kInputs);
  EXPECT_EQ(CauseOf({{kSequencer, kBusy}}), Cause::kSequencer);
}

TEST(AttributionTest, OnlyTheMxusOwnWaitForABankIsAConflict) {
  EXPECT_EQ(CauseOf({{kMatrix, kBuffer}, {kVector, kBusy}}), Cause::kBanks);
  EXPECT_EQ(CauseOf({{kMatrix, kFifo}, {kWeights, kBuffer}}), Cause::kWeights);
}

TEST(AttributionTest, ADeadlockHasACause) {
  EXPECT_EQ(CauseOf({{kMatrix, kSemaphore, Bit(kVector)}, {kVector, kSemaphore, Bit(kMatrix)}}),
            Cause::kSequencer);
}

TEST(AttributionTest, AShortWaitForATileIsItsWayIntoTheArray) {
  Attribution attribution(Loads({}));
  const sim::ChipState state =
      State({{kMatrix, kFifo}, {kWeights, kSemaphore, Bit(kVector)}, {kVector, kBusy}});
  for (int cycle = 1; cycle < 4; ++cycle) EXPECT_EQ(attribution.Judge(state).cause, Cause::kWeights);
  EXPECT_EQ(attribution.Judge(state).cause, Cause::kVector);
}

TEST(AttributionTest, ALoadIsOfWeightsIfTheNextSignalGoesToThatUnit) {
  Attribution attribution(Loads({0, Bit(kWeights), Bit(kMatrix)}));
  for (uint32_t word = 0; word < 3; ++word) attribution.Start(kLoad, word);
  for (const Cause expected : {Cause::kWeights, Cause::kWeights, Cause::kInputs}) {
    EXPECT_EQ(attribution.Judge(State({{kMatrix, kSemaphore, Bit(kLoad)}, {kLoad, kBusy}})).cause, expected);
    attribution.Finish(kLoad);
  }
}

}  // namespace
}  // namespace vtpu::profile
