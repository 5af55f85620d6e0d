// Random scalar code, branches and loops.
#include "tests/random/builder.h"

namespace vtpu::random_programs {
namespace {

using isa::Opcode;

constexpr int kDataRegisters = kLastDataRegister - 1;

Opcode Between(Dice& dice, Opcode first, Opcode last) {
  return static_cast<Opcode>(dice.Between(static_cast<int>(first), static_cast<int>(last)));
}

isa::Value AnyWord(Builder& builder) {
  return Place(builder.dice, {.lanes = 4}, builder.Source(Flavor::kWords, 4)).cursor.base;
}

void WriteRegisters(Builder& builder, const std::vector<int>& registers) {
  const Range area =
      Place(builder.dice, {.lanes = 4 * static_cast<int>(registers.size())}, builder.AnyScratch()).touched;
  builder.Show(area);
  for (int64_t address = area.end; const int rb : registers) {
    address -= 4;
    builder.Add(isa::Write{address, rb}, {{{area.space, address, address + 4}, Flavor::kWords}});
  }
}

// Its operands are equal, next to each other, or have nothing to do with each other. Sets a register for
// that.
isa::Branch RandomBranch(Builder& builder, int spared = 0) {
  Dice& dice = builder.dice;
  const int ra = dice.Below(isa::kScalarRegisters);
  int rb = spared;
  while (rb == spared) rb = dice.Between(2, kLastDataRegister);
  if (dice.OneIn(2)) {
    builder.Add(isa::Read{rb, AnyWord(builder)});
  } else {
    builder.Add(isa::Scalar{Opcode::kAdd, rb, ra, dice.Of({-1, 0, 0, 1})});
  }
  return {Between(dice, Opcode::kBeq, Opcode::kBge), ra, rb};
}

}  // namespace

// Each word sets another register, often from the one before, and all are then written to the buffer.
void AddScalars(Builder& builder) {
  Dice& dice = builder.dice;
  std::vector<int> results = dice.Shuffled(kDataRegisters);
  results.resize(dice.Size(std::min<int64_t>(kDataRegisters, builder.area_bytes() / 4)));
  int latest = 1;
  const auto source = [&] { return dice.OneIn(2) ? latest : dice.Below(isa::kScalarRegisters); };
  for (int& rd : results) {
    rd = dice.OneIn(16) ? 0 : rd + 2;
    if (dice.OneIn(4)) {
      builder.Add(isa::Read{rd, AnyWord(builder)});
    } else {
      isa::Scalar scalar = {Between(dice, Opcode::kAdd, Opcode::kMax), rd, source(), dice.Integer()};
      if (dice.OneIn(2)) scalar.x.reg = source();
      builder.Add(scalar);
    }
    latest = rd;
  }
  WriteRegisters(builder, results);
}

void AddControlFlow(Builder& builder, const std::function<void()>& add_step) {
  Dice& dice = builder.dice;
  const auto body = [&] {
    for (int steps = dice.Size(4); steps > 0; --steps) add_step();
  };
  if (dice.OneIn(2)) {
    builder.Repeat(dice.Between(1, 3), body);
  } else {
    builder.Unless(RandomBranch(builder), body);
  }
  // The units have just drained, so more branches cost no overlap. Each leaves a bit in the register.
  const int record = dice.Between(2, kLastDataRegister);
  for (int bit = 0; bit < 6; ++bit) {
    builder.Unless(RandomBranch(builder, record),
                   [&] { builder.Add(isa::Scalar{Opcode::kXor, record, record, 1 << bit}); });
  }
  WriteRegisters(builder, {record});
}

}  // namespace vtpu::random_programs
