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
  const Range area =
      Place(dice, {.lanes = 4 * static_cast<int>(results.size())}, builder.AnyScratch()).touched;
  builder.Show(area);
  for (int64_t address = area.end; const int rb : results) {
    address -= 4;
    builder.Add(isa::Write{address, rb}, {{{area.space, address, address + 4}, Flavor::kWords}});
  }
}

void AddControlFlow(Builder& builder, const std::function<void()>& add_step) {
  Dice& dice = builder.dice;
  const auto body = [&] {
    for (int steps = dice.Size(4); steps > 0; --steps) add_step();
  };
  if (dice.OneIn(2)) return builder.Repeat(dice.Between(1, 3), body);
  const int ra = dice.Below(isa::kScalarRegisters);
  const int rb = dice.Between(2, kLastDataRegister);
  // Operands that are equal or next to each other, or have nothing to do with each other.
  const isa::Operation prepare = dice.OneIn(2) ? isa::Operation(isa::Read{rb, AnyWord(builder)})
                                               : isa::Scalar{Opcode::kAdd, rb, ra, dice.Of({-1, 0, 0, 1})};
  builder.Add(prepare);
  builder.Unless({Between(dice, Opcode::kBeq, Opcode::kBge), ra, rb}, body);
}

}  // namespace vtpu::random_programs
