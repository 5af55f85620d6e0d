// Fetch, the scalar words, the queues and the semaphores, with stand-ins for the units.
#include <gtest/gtest.h>

#include <algorithm>
#include <deque>
#include <vector>

#include "Vtb_sequencer_tiny.h"
#include "sw/isa/encoder.h"
#include "tb/harness/axi_memory.h"
#include "tb/harness/buffer_model.h"
#include "tb/sequencer/schedule.h"
#include "tests/random/programs.h"

namespace vtpu::tb {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Unit;
using Instructions = std::vector<Instruction>;
using Pins = Vtb_sequencer_tiny;

// Holds its operands for a random time after each start, and finishes some random time after that.
class StubUnit : public Agent {
 public:
  StubUnit(Harness& owner, Pins& pins, int unit, Schedule& schedule)
      : Agent(owner), pins_(pins), unit_(unit), schedule_(schedule), holds_(owner), drains_(owner) {}

  void Drive() override {
    holding_ = holding_ && holds_.Next();
    pins_.holds_operands_i[unit_] = holding_;
    pins_.finished_i[unit_] = unfinished > (holding_ ? 1 : 0) && !frozen && !drains_.Next();
  }

  void Sample() override {
    const bool sets = pins_.sets_o[unit_] != 0;
    const bool starts = pins_.starts_o[unit_] != 0;
    harness.Require(!holding_ || !(sets || starts), "unit {} got a word while it held its operands", unit_);
    if (sets) schedule_.Set(unit_, pins_.operands_o[unit_], pins_.values_o[unit_]);
    if (starts) schedule_.Start(unit_);
    if (pins_.finished_i[unit_]) schedule_.Finish(unit_);
    holding_ |= starts;
    unfinished += starts - pins_.finished_i[unit_];
  }

  int unfinished = 0;
  bool frozen = false;

 private:
  Pins& pins_;
  int unit_;
  Schedule& schedule_;
  Stalls holds_;
  Stalls drains_;
  bool holding_ = false;
};

std::vector<uint64_t> WithHalt(Instructions instructions) {
  instructions.push_back({isa::Halt{}});
  return isa::Encode(instructions);
}

struct SequencerBench {
  // Word `stop` is at fault, if there is one.
  SequencerBench(const std::vector<uint64_t>& words, uint32_t argument, uint64_t seed, Pace pace,
                 uint32_t stop = UINT32_MAX)
      : harness(seed, pace),
        pins(harness.Load<Pins>()),
        buffer(harness, pins, isa::Preset("tiny").buffer_bytes),
        memory(harness),
        schedule(harness, words, argument, buffer.bytes, stop),
        mark_counter(harness, [this] {
          for (int unit = 0; unit < isa::kUnits; ++unit) marks[unit] += pins.marks_o[unit];
        }) {
    const auto bytes = std::as_bytes(std::span(words));
    memory.bytes.assign(bytes.begin(), bytes.end());
    memory.Connect(AxiReadPins::Of(pins, 0));
    for (int unit = 1; unit < isa::kUnits; ++unit) units.emplace_back(harness, pins, unit, schedule);
    pins.program_address_i = AxiMemory::kBase;
    pins.program_words_i = words.size();
    pins.argument_i = argument;
    harness.Reset();
  }

  explicit SequencerBench(const Instructions& instructions)
      : SequencerBench(WithHalt(instructions), 0, 1, Pace::kFlatOut) {}

  StubUnit& unit(Unit which) { return units[static_cast<int>(which) - 1]; }

  int64_t RunToTheEnd() {
    return harness.RunUntil("the program's end", [this] { return pins.halted_o || pins.fault_o; });
  }

  int64_t RunToHalt() {
    const int64_t cycles = RunToTheEnd();
    harness.Require(pins.fault_o == 0, "fault {} in word {}", pins.fault_o, pins.pc_o);
    harness.Require(schedule.complete(), "it halted before all units had finished");
    RequireSameBytes(harness, "the buffer", schedule.final_buffer(), buffer.bytes);
    EXPECT_EQ(marks, schedule.marks());
    return cycles;
  }

  Harness harness;
  Pins& pins;
  BufferModel buffer;
  AxiMemory memory;
  Schedule schedule;
  std::deque<StubUnit> units;
  std::array<int, isa::kUnits> marks = {};
  Monitor mark_counter;
};

Instruction SetBytes(isa::Value value) {
  return {isa::RawWord{isa::Word{.value = static_cast<uint32_t>(value.offset),
                                 .ra = static_cast<uint8_t>(value.reg),
                                 .operand = isa::kFieldOperand,
                                 .unit = Unit::kLoad,
                                 .opcode = Opcode::kSet}
                           .Pack()}};
}

// Three words that run `passes` times.
Instructions Loop(int passes, const Instruction& body) {
  return {{isa::Scalar{Opcode::kAdd, 2, 0, passes}},
          {isa::Label{}},
          body,
          {isa::Scalar{Opcode::kSub, 2, 2, 1}},
          {isa::Branch{Opcode::kBne, 2}}};
}

TEST(Sequencer, HandsRandomProgramsToTheUnitsInOrder) {
  for (uint64_t seed = 1; seed <= 8; ++seed) {
    const random_programs::TestProgram program =
        random_programs::LegalProgram(isa::Preset("tiny"), seed, {.length = 40});
    SequencerBench(program.words, program.argument, seed, seed <= 2 ? Pace::kFlatOut : Pace::kStalling)
        .RunToHalt();
  }
}

// Each result goes to a unit at once. Branches skip one word, or go further than fetch has looked.
TEST(Sequencer, ComputesAndBranchesOnFullRangeOperands) {
  for (uint64_t seed = 1; seed <= 4; ++seed) {
    Dice dice(seed);
    const auto any_register = [&] { return dice.Below(isa::kScalarRegisters); };
    const auto opcode = [&](Opcode first, Opcode last) {
      return static_cast<Opcode>(dice.Between(static_cast<int>(first), static_cast<int>(last)));
    };
    Instructions program;
    for (int step = 0; step < 500; ++step) {
      const int rd = any_register();
      const int address = dice.Below(12);
      const isa::Value x = isa::Value::Register(dice.OneIn(2) ? 0 : any_register(), dice.Integer());
      program.push_back({isa::Scalar{opcode(Opcode::kAdd, Opcode::kMax), rd, any_register(), x}});
      program.push_back(SetBytes(isa::Value::Register(rd)));
      if (dice.OneIn(4)) program.push_back({isa::Write{address, rd}});
      if (dice.OneIn(4)) program.push_back({isa::Read{any_register(), dice.Below(12)}});
      program.push_back({isa::Branch{opcode(Opcode::kBeq, Opcode::kBge), rd, any_register(), {step}}});
      program.insert(program.end(), dice.OneIn(8) ? dice.Size(100) : 1, SetBytes(step));
      program.push_back({isa::Label{step}});
    }
    SequencerBench(WithHalt(program), dice.Bits(), seed, Pace::kStalling).RunToHalt();
  }
}

TEST(Sequencer, RunsAWordACycle) {
  for (const Instruction& word : {SetBytes(1), Instruction{isa::Scalar{Opcode::kAdd, 2, 2, 1}}}) {
    const auto cycles = [&](int count) { return SequencerBench(Instructions(count, word)).RunToHalt(); };
    EXPECT_EQ(cycles(256) - cycles(128), 128);
  }
}

TEST(Sequencer, AShortLoopCostsTwoMoreCyclesAPassAndNoMemoryTraffic) {
  SequencerBench few(Loop(100, SetBytes(1)));
  SequencerBench many(Loop(200, SetBytes(1)));
  EXPECT_EQ(many.RunToHalt() - few.RunToHalt(), 100 * (3 + 2));
  EXPECT_EQ(many.memory.bursts, 1);
}

// Some of them jump back to the oldest word in the fetcher's ring, and some to the one before it.
TEST(Sequencer, RunsLoopsThatStartAnywhereAndOutgrowTheRing) {
  constexpr int kBurstWords = 16;
  const int ring_words = std::max(64, 2 * isa::Preset("tiny").queue_words);
  for (int start = 0; start < kBurstWords; ++start) {
    for (int length = 1; length < ring_words + 2 * kBurstWords; length += kBurstWords / 2) {
      // The product is slow, so all that was asked for has arrived before the jump.
      Instructions program = Loop(2, {isa::Scalar{Opcode::kMul, 3, 2, -1}});
      for (int word = 1; word < length; ++word) program.insert(program.begin() + 2, SetBytes(word));
      program.insert(program.begin(), start, SetBytes(0));
      program.insert(program.end(), ring_words, SetBytes(length));
      SequencerBench(program).RunToHalt();
    }
  }
}

TEST(Sequencer, OverlapsInstructionsButSignalsOnlyWhenTheyFinish) {
  Instructions program(8, {isa::Load{.bytes = 1}, {.signals = Bit(Unit::kStore)}});
  program.insert(program.end(), 8, {isa::Store{.bytes = 1}, {.waits = Bit(Unit::kLoad)}});
  SequencerBench bench(program);
  bench.unit(Unit::kLoad).frozen = true;
  bench.harness.Run(200);
  EXPECT_GT(bench.unit(Unit::kLoad).unfinished, 1);
  EXPECT_EQ(bench.pins.activities_o[static_cast<int>(Unit::kStore)],
            static_cast<int>(isa::Activity::kSemaphore));
  bench.unit(Unit::kLoad).frozen = false;
  bench.RunToHalt();
}

TEST(Sequencer, AFullSemaphoreMakesItsGiverWait) {
  const int limit = isa::Preset("tiny").semaphore_limit;
  const int signals = limit + 3;
  for (const Unit giver : {Unit::kSequencer, Unit::kVector}) {
    // The taker is stuck in an instruction until it is thawed.
    Instructions program = {{isa::Load{.bytes = 1}}};
    program.insert(program.end(), 3, {isa::Sync{Unit::kLoad}, {.waits = Bit(giver)}});
    program.insert(program.end(), signals, {isa::Sync{giver}, {.signals = Bit(Unit::kLoad), .mark = true}});
    SequencerBench bench(program);
    bench.unit(Unit::kLoad).frozen = true;
    bench.harness.Run(10 * signals);
    EXPECT_EQ(bench.marks[static_cast<int>(giver)], limit);
    bench.unit(Unit::kLoad).frozen = false;
    bench.RunToHalt();
  }
}

TEST(Sequencer, ReportsEachOfItsFaults) {
  int faults = 0;
  for (const auto& faulty : random_programs::FaultyPrograms(isa::Preset("tiny"), 1)) {
    if (faulty.unit != Unit::kSequencer || faulty.cause == isa::Fault::kDeadlock) continue;
    SCOPED_TRACE(faulty.name);
    SequencerBench bench(faulty.program.words, faulty.program.argument, ++faults, Pace::kStalling,
                         faulty.word.value_or(UINT32_MAX));
    bench.RunToTheEnd();
    EXPECT_EQ(bench.pins.fault_o, static_cast<int>(faulty.cause));
    EXPECT_EQ(bench.pins.pc_o, faulty.word.value_or(bench.pins.pc_o));
  }
  EXPECT_GE(faults, 20);
}

TEST(Sequencer, ReportsAFetchThatFails) {
  SequencerBench bench(Instructions(1000, SetBytes(1)));
  bench.memory.broken_from = isa::kPageBytes;
  bench.RunToTheEnd();
  EXPECT_EQ(bench.pins.fault_o, static_cast<int>(isa::Fault::kBus));
}

}  // namespace
}  // namespace vtpu::tb
