#include "tests/random/programs.h"

#include <algorithm>

#include "sw/isa/encoder.h"
#include "tests/random/builder.h"

namespace vtpu::random_programs {
namespace {

using isa::Instruction;
using isa::Opcode;
using isa::Unit;

bool Multiplies(const Builder& builder) {
  return builder.Uses(Unit::kWeights) || builder.Uses(Unit::kMatrix);
}

bool HasSums(const Builder& builder) { return Multiplies(builder) || builder.Uses(Unit::kActivate); }

// While tiles wait in the FIFO, a step must not take them, or branch.
void AddStep(Builder& builder, bool tiles_wait) {
  Dice& dice = builder.dice;
  Unit unit = Unit::kSequencer;
  do unit = static_cast<Unit>(dice.Below(isa::kUnits));
  while (!builder.Uses(unit));
  if (dice.OneIn(24)) return builder.Add(isa::Sync{unit});
  switch (unit) {
    case Unit::kSequencer:
      if (tiles_wait || builder.depth() == 2 || !dice.OneIn(3)) return AddScalars(builder);
      return AddControlFlow(builder, [&] { AddStep(builder, false); });
    case Unit::kLoad:
      return AddLoad(builder);
    case Unit::kStore:
      return AddStore(builder);
    case Unit::kWeights:
    case Unit::kMatrix:
      if (!tiles_wait) AddProducts(builder, [&] { AddStep(builder, true); });
      return;
    case Unit::kActivate:
      return AddActivate(builder);
    case Unit::kVector:
      // Twice, as it has by far the most to cover.
      AddVector(builder);
      return AddVector(builder);
    case Unit::kTranspose:
      return AddTranspose(builder);
    case Unit::kSend:
    case Unit::kReceive:
      return builder.options.looped_links ? AddTransfer(builder) : builder.Add(isa::Sync{unit});
  }
}

// Gives one semaphore as many signals as it holds, or a few more so that the giver waits, and then takes
// them.
void FillSemaphore(Builder& builder, Unit giver, Unit taker, std::vector<Instruction>& instructions) {
  const int signals = builder.chip.semaphore_limit + (giver == Unit::kSequencer ? 0 : builder.dice.Below(4));
  for (const Instruction& sync : {Instruction{isa::Sync{giver}, {.signals = Bit(taker)}},
                                  Instruction{isa::Sync{taker}, {.waits = Bit(giver)}}}) {
    const isa::Label top = builder.NewLabel();
    instructions.insert(instructions.end(),
                        {{isa::Scalar{Opcode::kAdd, kCounterRegister, 0, signals}},
                         {top},
                         sync,
                         {isa::Scalar{Opcode::kSub, kCounterRegister, kCounterRegister, 1}},
                         {isa::Branch{Opcode::kBne, kCounterRegister, 0, top}}});
  }
}

// Signals that order no data, so that every semaphore is used.
std::vector<Instruction> IdleSignals(Builder& builder) {
  std::vector<Unit> units;
  for (const int number : builder.dice.Shuffled(isa::kUnits)) {
    if (builder.Uses(static_cast<Unit>(number))) units.push_back(static_cast<Unit>(number));
  }
  std::vector<Instruction> instructions;
  std::array<int32_t, isa::kUnits> waits = {};
  for (const Unit giver : units) {
    int32_t signals = 0;
    for (const Unit taker : units) {
      if (taker == giver || builder.dice.OneIn(2)) continue;
      signals |= Bit(taker);
      waits[static_cast<int>(taker)] |= Bit(giver);
    }
    instructions.push_back({isa::Sync{giver}, {.signals = signals}});
  }
  for (const Unit taker : units)
    instructions.push_back({isa::Sync{taker}, {.waits = waits[static_cast<int>(taker)]}});
  if (units.size() >= 2 && builder.Uses(Unit::kSequencer) && builder.dice.OneIn(4)) {
    FillSemaphore(builder, units[0], units[1], instructions);
  }
  return instructions;
}

// A `set` of some operand of the unit to junk. The encoder sets it again if an instruction depends on it.
Instruction JunkOperand(Dice& dice, Unit unit) {
  isa::Word word = {.value = static_cast<uint32_t>(dice.Bits()), .unit = unit, .opcode = Opcode::kSet};
  do word.operand = dice.Below(isa::kOperands);
  while (OperandBits(unit, word.operand) == 0);
  return {isa::RawWord{word.Pack()}};
}

// Says the same in other ways: with junk beyond an operand's width, or by way of r1.
uint64_t Disguise(Dice& dice, uint64_t bits, bool uses_r1, uint32_t r1) {
  isa::Word word = isa::Word::Unpack(bits);
  const bool sets = word.opcode == Opcode::kSet;
  if (sets && OperandBits(word.unit, word.operand) < 32 && dice.OneIn(4)) {
    word.value ^= static_cast<uint32_t>(dice.Bits()) << OperandBits(word.unit, word.operand);
  }
  const bool adds_register = sets || word.opcode == Opcode::kRead || word.opcode == Opcode::kWrite;
  if (uses_r1 && adds_register && word.ra == 0 && dice.OneIn(6)) {
    word.ra = 1;
    word.value -= r1;
  }
  return word.Pack();
}

}  // namespace

void AddSteps(Builder& builder) {
  if (HasSums(builder)) DefineSums(builder);
  if (builder.Uses(Unit::kVector)) DefineVectorState(builder);
  if ((builder.options.units & builder.chip.units()) == 0) return;
  for (int step = 0; step < builder.options.length; ++step) {
    // With a seed of its own, a step outlasts the loss of those before it.
    builder.dice.Reseed(builder.seed ^ (step + uint64_t{1}) << 32);
    if (!builder.options.skipped.contains(step)) AddStep(builder, false);
  }
}

TestProgram LegalProgram(const isa::ChipConfig& chip, uint64_t seed, const Options& options) {
  Builder builder(chip, seed, options);
  std::vector<Instruction> instructions = IdleSignals(builder);
  AddSteps(builder);
  if (builder.Uses(Unit::kVector)) ShowVectorState(builder);
  builder.ShowEverything(HasSums(builder));

  // These have dice of their own, so that they do not depend on the program's length.
  Dice junk(~seed);
  Dice disguises(seed ^ 0x5555'5555);
  TestProgram program;
  for (const Instruction& instruction : builder.Finish(program)) {
    const Unit unit = instruction.unit();
    while (unit != Unit::kSequencer && builder.Uses(unit) && junk.OneIn(2)) {
      instructions.push_back(JunkOperand(junk, unit));
    }
    instructions.push_back(instruction);
  }
  // A tile and a signal that nothing takes, which the chip must forget before its next program.
  if (Multiplies(builder) && junk.OneIn(2)) {
    instructions.push_back(
        {isa::Weights{.guard0 = {.limit = 0}, .lanes = 1}, {.signals = Bit(Unit::kMatrix)}});
  }
  instructions.push_back({isa::Halt{}});

  program.words = isa::Encode(instructions);
  for (uint64_t& word : program.words) {
    word = Disguise(disguises, word, builder.Uses(Unit::kSequencer), program.argument);
  }
  return program;
}

}  // namespace vtpu::random_programs
