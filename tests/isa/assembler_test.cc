#include "sw/isa/assembler.h"

#include <gtest/gtest.h>

#include <regex>

#include "sw/isa/encoder.h"
#include "tests/refusal.h"

namespace vtpu::isa {
namespace {

Program OnTiny(const std::string& text) { return Assemble(text, "a.s", Preset("tiny")); }

void ExpectCode(const std::string& text, const std::vector<Instruction>& code) {
  EXPECT_EQ(OnTiny(text).words, Encode(code)) << text;
}

TEST(AssemblerTest, EvaluatesExpressions) {
  const std::map<std::string, Value> cases = {{"2 + 3 * 4", 14},
                                              {"10 - 4 - 3", 3},
                                              {"-7 / 2", -3},
                                              {"1 << 2 + 1 | 0b1", 9},
                                              {"0xffffffff", -1},
                                              {"0x1e+1", 31},
                                              {"010", 10},
                                              {"~1 & 7 ^ 2", 4},
                                              {"ceil_div(9, array) + ceil_div(-9, 4)", 1},
                                              {"min(3, max(1, 2))", 2},
                                              {"(1 <= 1) + (1 != 1) + (2.5 > 2) + (1 == 2)", 2},
                                              {"8 + r3 - 2 * 6", Value::Register(3, -4)}};
  for (const auto& [text, value] : cases)
    ExpectCode("move r1, " + text, {{Scalar{Opcode::kAdd, 1, 0, value}}});
}

TEST(AssemblerTest, ReadsScalarCode) {
  ExpectCode(
      ".const i = r4\n top: read i, i + 8\n write 16, i\n sra r1, i, 3\n bne i, r0, top\n jump end\nend:",
      {{Label{0}},
       {Read{4, Value::Register(4, 8)}},
       {Write{16, 4}},
       {Scalar{Opcode::kSra, 1, 4, 3}},
       {Branch{Opcode::kBne, 4, 0, {0}}},
       {Branch{.target = {1}}},
       {Label{1}}});
}

TEST(AssemblerTest, GivesEqualLiteralsOneConstant) {
  Vector vector = {.counts = {2, 2, 5}, .stream1 = {64}, .lanes = 4, .reduce = 0b101};
  vector.formats[1] = {.zero = -3, .element = Element::kInt16, .splat = true};
  vector.constants = {7, Value::Float(0.5F)};
  vector.steps[0] = {.op = VectorOp::kFma, .d = 1, .a = 8, .b = 17, .c = 17, .load = 1};
  vector.steps[1] = {
      .op = VectorOp::kMax, .b = 1, .c = 16, .seed = true, .store = 1, .when = StoreWhen::kLast};
  ExpectCode(R"(vector counts=[2, steps,
                               5] lanes=4 reduce=[0, 2] constants=[7]
                  stream1=64 format1={element=int16 zero=-3 splat}
                  step fma d=v1 a=in b=0.5 c=1 / 2.0 load=1
                  step max d=v0 a=v0 b=v1 c=k0 seed
                       store=1 when=last)",
             {{vector}});
}

TEST(AssemblerTest, LaysOutTheWindow) {
  const Program program = OnTiny(R"(.input x uint8[2, 100] scale=0.25 zero_point=3
                                    .data d int16=[1, -2] hex="fF" bf16=[1]
                                    .scratch s 10
                                    .output "y:0" float32[] offset=s + 4
                                    halt)");
  EXPECT_TRUE(program.inputs == std::vector<Port>({{"x", {DType::kUint8, {2, 100}}, 0, {{0.25F, 3}}}}));
  EXPECT_TRUE(program.outputs == std::vector<Port>({{"y:0", {DType::kFloat32, {}}, 388}}));
  const std::array<uint8_t, 7> data = {1, 0, 0xfe, 0xff, 0xff, 0x80, 0x3f};
  const auto bytes = std::as_bytes(std::span(data));
  EXPECT_TRUE(program.data == std::vector<Segment>({{256, {bytes.begin(), bytes.end()}}}));
  EXPECT_EQ(program.window_bytes, 394);
}

TEST(AssemblerTest, AChipLineOverridesTheCaller) {
  const Program program = OnTiny("# For one chip.\n.chip edge\nmove r1, array");
  EXPECT_TRUE(program.chip == Preset("edge"));
  EXPECT_EQ(Word::Unpack(program.words.at(0)).value, 16);
}

TEST(AssemblerTest, ReadsTextAsEditorsSaveIt) {
  const std::string clean = ".input \"größe\" int8[4]\nload bytes=4 # naïve\n memory=8\nhalt\n";
  const auto replaced = [&](const char* from, const char* to) {
    return std::regex_replace(clean, std::regex(from), to);
  };
  for (const std::string& text :
       {"\xef\xbb\xbf" + clean, replaced("\n", "\r\n"), replaced("\n", "\r"), replaced(" ", "\t"),
        replaced("\n", "  \n\n"), replaced("=", " = "), replaced("\n ", "\n"), replaced("halt\n", "halt")}) {
    EXPECT_TRUE(OnTiny(text) == OnTiny(clean)) << text;
  }
}

TEST(AssemblerTest, ErrorsGiveTheLineAndTheCause) {
  const std::map<std::string, std::string> cases = {
      {"", "a.s:1: there are no instructions"},
      {std::string("h\0a\0", 4), "a.s:1: this is not UTF-8 text"},
      {"halt\r\n\r\nlod bytes=1", "a.s:3: there is no instruction 'lod'"},
      {"load bytes=1\n  bufer=2", "a.s:2: load has no operand 'bufer'; it has waits,"},
      {"halt\nload buffer=2\n  memory=3\nhalt", "a.s:2: load needs bytes="},
      {"load bytes=1 bytes=2", "bytes is given twice"},
      {"load bytes=1, buffer=2", "expected an operand of load, but found ','"},
      {"load bytes=\nhalt", "a.s:1: expected a value, but the line ends"},
      {".layer a first_word=1 words=1\nhalt",
       "the layer 'a' takes 1 words from word 1, but the program has 1"},
      {".layer a words=2\n.layer b first_word=1 words=1\nhalt\nhalt", "word 1 is in the layers 'a' and 'b'"},
      {"load bytes=1.5", "expected an integer"},
      {"load bytes=1 counts=[0]", "count is 0, but must be from 1 to 65536"},
      {"load bytes=1 memory=0[1, 2, 3, 4, 5]", "load has only 4 loops"},
      {"load bytes=1 memory=0[r1]", "expected a constant, but found register r1"},
      {"load bytes=1 counts=[2\nhalt", "a.s:2: expected ',' or ']', but found 'halt'"},
      {"load bytes=1 waits=lode", "expected one of sequencer, load,"},
      {"halt\nactivate element=int8 lanes=1\n biases=64", "a.s:2: biases has no effect"},
      {"matrix element=int8 lanes=1024", "lanes is 1024, but must be from 0 to 1023"},
      {"vector lanes=1", "expected a step"},
      {"vector lanes=1 counts=[1, 2]\n step move d=v0 a=v0", "a.s:1: loop 1 selects the step"},
      {"vector lanes=1\n step add d=v0 a=v0", "a.s:2: a step needs b="},
      {"vector lanes=1\n step max d=v0 a=v0 b=in seed", "a step with seed needs c="},
      {"vector lanes=1\n step move d=v8 a=v0", "v0 to v7"},
      {"vector lanes=1\n step move d=v0 a=k0", "constants= does not give k0"},
      {"vector lanes=1\n step fmul d=v0 a=v0 b=2", "write 2.0"},
      {"halt\njump nowhere\nhalt", "a.s:2: there is no label 'nowhere'"},
      {"a:\na: halt", "a.s:2: label 'a' is placed twice"},
      {"halt ; done", "comments start with #"},
      {"halt\nmove\xc2\xa0r1, 2", "a.s:2: unexpected byte 0xc2"},
      {"halt now", "expected the end of the line, but found 'now'"},
      {"move r1, 12ab", "'12ab' is not a number"},
      {"move r1, 1 << 32", "does not fit in 32 bits"},
      {"move r1, 1 << 63", "does not fit in 64 bits"},
      {"move r1, 1 % 0", "division by zero"},
      {"move r1, 4 - r2", "a register can only have"},
      {"move r1 + 1, 4", "expected a register alone"},
      {"move r1, " + std::string(100'000, '('), "nested more than"},
      {"move r1, N\n.const N = 1", "a.s:1: 'N' is not defined above this line"},
      {".const array = 1", "'array' is already defined"},
      {".const k1 = 1", "'k1' is reserved"},
      {"halt\n.chip edge", "a.s:2: .chip must be the first statement"},
      {".chip huge", "there is no chip called 'huge'"},
      {".buffer A 1\n.buffer B buffer_bytes", "a.s:2: 16384 bytes at 16 do not fit in the buffer"},
      {".input x int8[1 << 32]", "a.s:1: input 'x' is int8[4294967296], and the limit is"},
      {".input x int32[3 << 28]\n.input y int32[3 << 28]", "do not fit in the memory window"},
      {".input \"x\" int8[]\n.input x int8[]\nhalt", "a.s:2: two inputs are called 'x'"},
      {".input \"x int8[]", "no closing quote"},
      {".data int8=[128]", "an element is 128, but must be from -128 to 127"},
      {".data float32=[1e39]", "too large for FP32"},
      {".data hex=\"abc\"", "'c' is not two hexadecimal digits"},
      {".require array > 4, \"too narrow\"", "not for chip 'tiny': too narrow"},
  };
  for (const auto& test : cases) {
    EXPECT_THAT([&] { OnTiny(test.first); }, Refuses(test.second));
  }
}

}  // namespace
}  // namespace vtpu::isa
