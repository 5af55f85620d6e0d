#include "sw/isa/decoder.h"

#include <algorithm>
#include <set>
#include <utility>

#include "sw/isa/encoder.h"
#include "sw/isa/needed_operands.h"
#include "sw/isa/operand_file.h"

namespace vtpu::isa {
namespace {

// Leaves behind what earlier instructions put in the operands that this one does not need.
Operation FromNeededOperands(Unit unit, const OperandFile& operands) {
  OperandFile needed;
  ForEachUnit([&]<typename Nest>(const Nest& nest) {
    if (Nest::kUnit != unit) return;
    Nest::Visit(nest, [&]<typename T>(Member member, const T& initial) {
      if constexpr (std::same_as<T, Guard>) needed[member.position + kLimitOperand] = initial.limit;
    });
  });
  for (const auto& [number, value] : NeededOperands(FromOperands(unit, operands))) needed[number] = value;
  return FromOperands(unit, needed);
}

// Guesses each instruction, and keeps the guess only if an encoder gives the same words for it.
class Decoder {
 public:
  explicit Decoder(std::span<const uint64_t> words) : words_(words) {}

  std::vector<Instruction> Decode() && {
    std::set<size_t> targets;
    for (const uint64_t bits : words_) {
      if (IsPlainBranch(bits)) targets.insert(Word::Unpack(bits).value);
    }
    for (size_t position = 0; position <= words_.size(); ++position) {
      if (targets.contains(position)) {
        AddRawWords(position);
        Add({Label{static_cast<int>(position)}});
      }
      if (position < words_.size()) Take(position);
    }
    AddRawWords(words_.size());
    return std::move(instructions_);
  }

 private:
  bool IsPlainBranch(uint64_t bits) const {
    const Word word = Word::Unpack(bits);
    return IsBranch(word.opcode) && word.value <= words_.size() &&
           word == Word{.value = word.value, .rb = word.rb, .ra = word.ra, .opcode = word.opcode};
  }

  void Take(size_t position) {
    const Word word = Word::Unpack(words_[position]);
    if (word.opcode == Opcode::kSet && IsDefined(word.unit)) {
      operands_[static_cast<int>(word.unit)][word.operand] = Value::Register(word.ra, word.value);
      return;
    }
    if (word.opcode != Opcode::kRun) AddRawWords(position);
    if (IsPlainBranch(words_[position])) {
      Add({Branch{word.opcode, word.ra, word.rb, Label{static_cast<int>(word.value)}}});
      return;
    }
    const Instruction guess = Guess(word);
    const size_t first = encoder_.words().size();
    if (std::ranges::equal(encoder_.WordsFor(guess), words_.subspan(first, position + 1 - first))) Add(guess);
    AddRawWords(position + 1);
  }

  Instruction Guess(const Word& word) const {
    const Control control = Control::Unpack(word.value);
    if (word.opcode == Opcode::kRun && IsDefined(word.unit) && word.unit != Unit::kSequencer) {
      return {FromNeededOperands(word.unit, operands_[static_cast<int>(word.unit)]), control};
    }
    if (word.opcode == Opcode::kSync && IsDefined(word.unit)) return {Sync{word.unit}, control};
    if (word.opcode == Opcode::kHalt) return {Halt{}};
    if (word.opcode == Opcode::kRead) return {Read{word.rd, Value::Register(word.ra, word.value)}};
    if (word.opcode == Opcode::kWrite) return {Write{Value::Register(word.ra, word.value), word.rb}};
    if (!IsScalar(word.opcode)) return {RawWord{word.Pack()}};
    return {Scalar{word.opcode, word.rd, word.ra, Value::Register(word.rb, word.value)}};
  }

  // Those before `end` that no instruction stands for.
  void AddRawWords(size_t end) {
    while (encoder_.words().size() < end) Add({RawWord{words_[encoder_.words().size()]}});
  }

  void Add(const Instruction& instruction) {
    encoder_.Add(instruction);
    instructions_.push_back(instruction);
  }

  std::span<const uint64_t> words_;
  std::array<OperandFile, kUnits> operands_;
  Encoder encoder_;
  std::vector<Instruction> instructions_;
};

}  // namespace

std::vector<Instruction> Decode(std::span<const uint64_t> words) { return Decoder(words).Decode(); }

}  // namespace vtpu::isa
