// Programs that break the rules in ways that no one has thought of.
#include <algorithm>

#include "sw/isa/operand_file.h"
#include "tests/random/dice.h"
#include "tests/random/programs.h"

namespace vtpu::random_programs {
namespace {

void DamageWord(Dice& dice, std::vector<uint64_t>& words) {
  const auto any_word = [&] { return words.begin() + dice.Below(std::ssize(words)); };
  const auto place = any_word();
  isa::Word word = isa::Word::Unpack(*place);
  switch (dice.Below(8)) {
    case 0:
      *place ^= uint64_t{1} << dice.Below(64);
      return;
    case 1:
      *place = uint64_t{static_cast<uint32_t>(dice.Bits())} << 32 | static_cast<uint32_t>(dice.Bits());
      return;
    case 2:
      return std::iter_swap(place, any_word());
    case 3:
      *place = *any_word();
      return;
    case 4:
      word.unit = static_cast<isa::Unit>(dice.Below(isa::kUnits));
      break;
    case 5:
      word.value += dice.Between(-64, 64);
      break;
    default:
      word.value = dice.Integer();
  }
  *place = word.Pack();
}

}  // namespace

TestProgram Primed(TestProgram program, const isa::ChipConfig& chip, uint64_t seed) {
  Dice dice(seed);
  std::vector<uint64_t> sets;
  for (int unit = 0; unit < isa::kUnits; ++unit) {
    isa::Word word = {.unit = static_cast<isa::Unit>(unit), .opcode = isa::Opcode::kSet};
    if (word.unit == isa::Unit::kSequencer || (chip.units() & Bit(word.unit)) == 0) continue;
    for (int operand = 0; operand < isa::kOperands; ++operand) {
      word.operand = operand;
      word.value = dice.Below(3);
      if (OperandBits(word.unit, operand) > 0) sets.push_back(word.Pack());
    }
  }
  for (uint64_t& bits : program.words) {
    if (IsBranch(isa::Word::Unpack(bits).opcode)) bits += sets.size();
  }
  program.words.insert(program.words.begin(), sets.begin(), sets.end());
  return program;
}

TestProgram Damaged(TestProgram program, uint64_t seed) {
  Dice dice(seed);
  for (int count = dice.Size(8); count > 0; --count) DamageWord(dice, program.words);
  if (dice.OneIn(8)) program.window.resize(dice.Between(1, std::ssize(program.window)));
  program.exhibits.clear();
  return program;
}

}  // namespace vtpu::random_programs
