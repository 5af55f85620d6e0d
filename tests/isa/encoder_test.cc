#include "sw/isa/encoder.h"

#include <gtest/gtest.h>

#include "tests/refusal.h"

namespace vtpu::isa {
namespace {

using testing::ElementsAre;
using testing::IsSupersetOf;
using testing::Pair;

constexpr int kBufferBase = kCursorOperands + kBaseOperand;

// The operands that the last instruction sets, and their immediates.
std::map<int, int32_t> LastSets(const std::vector<Instruction>& code) {
  Encoder encoder;
  for (const Instruction& instruction : std::span(code).first(code.size() - 1)) encoder.Add(instruction);
  std::map<int, int32_t> sets;
  for (const uint64_t bits : encoder.WordsFor(code.back())) {
    const Word word = Word::Unpack(bits);
    if (word.opcode == Opcode::kSet) sets[word.operand] = static_cast<int32_t>(word.value);
  }
  return sets;
}

auto Encoding(const std::vector<Instruction>& code) {
  return [code] { Encode(code); };
}

TEST(EncoderTest, PacksWordsAsTheManualSays) {
  const std::vector<Instruction> code = {
      {Scalar{Opcode::kSub, 1, 2, Value::Register(3, -1)}},
      {Label{7}},
      {Sync{Unit::kStore}, {.waits = Bit(Unit::kLoad), .signals = Bit(Unit::kVector), .mark = true}},
      {Branch{Opcode::kBlt, 4, 5, Label{7}}}};
  EXPECT_THAT(Encode(code),
              ElementsAre(0x06'0'00'123'ffffffff, 0x03'2'00'000'01040002, 0x14'0'00'045'00000001));
}

TEST(EncoderTest, TurnsStridesIntoSteps) {
  const Load load = {.counts = {3, 1, 5, 2}, .memory = {100, {4, 999, 40, 0}}, .bytes = 4};
  const auto sets = LastSets({{load}});
  EXPECT_THAT(sets, IsSupersetOf({Pair(0, 4), Pair(2, 32), Pair(3, -168), Pair(kBaseOperand, 100),
                                  Pair(kCountOperand, 2), Pair(kCountOperand + 1, 0)}));
  EXPECT_FALSE(sets.contains(1));
}

TEST(EncoderTest, SetsOnlyWhatChanged) {
  EXPECT_THAT(LastSets({{Load{.bytes = 4}}, {Store{.bytes = 9}}, {Load{.buffer = {8}, .bytes = 4}}}),
              ElementsAre(Pair(kBufferBase, 8)));
}

TEST(EncoderTest, ForgetsAtALabelAndAfterARegister) {
  const Load load = {.bytes = 4};
  EXPECT_EQ(LastSets({{load}, {Label{}}, {load}}), LastSets({{load}}));
  const Load indirect = {.buffer = {Value::Register(2)}, .bytes = 4};
  EXPECT_THAT(LastSets({{indirect}, {indirect}}), ElementsAre(Pair(kBufferBase, 0)));
  EXPECT_THAT(LastSets({{indirect}, {load}}), ElementsAre(Pair(kBufferBase, 0)));
}

TEST(EncoderTest, LeavesOutWhatCannotMatter) {
  const Activate plain = {.lanes = 1};
  Activate other = plain;
  other.biases = other.multiplier = other.low = other.channel.base = 5;
  EXPECT_TRUE(LastSets({{plain}, {other}}).empty());
}

TEST(EncoderTest, RefusesWhatDoesNotFit) {
  EXPECT_THAT(Encoding({{Load{.counts = {65537}}}}), Refuses("count is 65537, but must be from 1 to 65536"));
  EXPECT_THAT(Encoding({{Load{.counts = {1, 1, 1, 1, 2}}}}), Refuses("load has only 4 loops"));
  EXPECT_THAT(Encoding({{Matrix{.zero = -129}}}), Refuses("zero is -129, but must be from -128 to 255"));
  EXPECT_THAT(Encoding({{Read{16}}}), Refuses("no register r16"));
  EXPECT_THAT(Encoding({{Branch{}}}), Refuses("label 0, which is missing"));
  EXPECT_THAT(Encoding({{Halt{}, {.mark = true}}}), Refuses("can wait, signal or mark"));
}

}  // namespace
}  // namespace vtpu::isa
