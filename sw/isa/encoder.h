// Turns whole instructions into words.
#pragma once

#include <array>
#include <bitset>
#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "sw/isa/instruction.h"
#include "sw/isa/operand_file.h"

namespace vtpu::isa {

// Follows what each unit's operands hold, and sets only those that an instruction reads and that differ.
//
// Throws InputError for a value that does not fit its field. Whether a chip accepts it is for the chip to
// say.
class Encoder {
 public:
  void Add(const Instruction& instruction);

  // The words that Add() would append.
  std::vector<uint64_t> WordsFor(const Instruction& instruction) const;

  // So far. Branches have no targets until Finish().
  const std::vector<uint64_t>& words() const { return words_; }

  std::vector<uint64_t> Finish() &&;

 private:
  struct KnownOperands {
    OperandFile values;
    std::bitset<kOperands> known;
  };

  void Push(uint64_t bits);
  void Place(Label label);

  std::vector<uint64_t> words_;
  std::array<KnownOperands, kUnits> units_;
  std::map<int, size_t> labels_;                    // The word that each stands before.
  std::vector<std::pair<size_t, Label>> branches_;  // Each one's word and target.
};

// Adds no `halt`. Labels that no branch names are left out, as they would make the encoder forget.
std::vector<uint64_t> Encode(std::span<const Instruction> instructions);

}  // namespace vtpu::isa
