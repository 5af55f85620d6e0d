// The comparer finds and places what differs, when code or data is changed on its way into the chip.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "sw/isa/disassembler.h"
#include "tests/compare/compared_chip.h"

namespace vtpu::compare {
namespace {

using isa::Space;
using isa::Unit;
using testing::HasSubstr;
using Kind = Difference::Kind;

// Changing a number in it keeps the count of its words.
constexpr std::string_view kProgram = R"(
.data A int8=[1, 2, 3, 4,  5, 6, 7, 8]
.output "c" int32[2, 2] offset=128
move r2, 77
write 400, r2
load memory=A buffer=16 bytes=8 signals=[weights, matrix]
weights waits=load counts=[2] source=16[2] element=int8 lanes=2
matrix waits=load counts=[2] source=20[2] element=int8 lanes=2 zero=1 accumulator=4[1] signals=activate
activate waits=matrix counts=[2] accumulator=4[1] target=64[8] element=int32 lanes=2 zero=3 signals=vector
vector waits=activate counts=[4, steps] lanes=1 stream0=64[4] format0={element=int32} signals=transpose
    step add d=v0 a=in b=100 store=0
transpose waits=vector source=64 source_pitch=8 target=128 target_pitch=8 rows=2 columns=2 element=int32 signals=store
store waits=transpose buffer=128 memory=128 bytes=16
move r3, 1
beq r3, r0, end
write 500, r0
end: halt
)";

class CycleLog final : public sim::ChipObserver {
 public:
  void OnWrite(uint64_t cycle, Unit unit, sim::Storage /*storage*/, uint32_t /*address*/,
               std::span<const std::byte> /*bytes*/) override {
    if (unit == Unit::kMatrix) matrix_writes.push_back(cycle);
  }

  std::vector<uint64_t> matrix_writes;
};

class DifferencesTest : public testing::Test {
 protected:
  // Each pair is a text of kProgram, and what stands in its place.
  using Edit = std::pair<std::string_view, std::string_view>;

  isa::Program Edited(const Edit& edit) const {
    std::string source(kProgram);
    return chip_.Assemble(source.replace(source.find(edit.first), edit.first.size(), edit.second));
  }

  Difference Run(const Edit& for_rtl, const Edit& for_model = {}) {
    program_ = Edited(for_model);
    try {
      chip_.Run(ComparedChip::Flatten(program_), ComparedChip::Flatten(Edited(for_rtl)));
    } catch (const ChipFault&) {
      faulted_ = true;
    }
    return chip_.comparer()
        .difference()
        .value();  // NOLINT(bugprone-unchecked-optional-access): throwing fails the test.
  }

  void ExpectAt(const Difference& found, Kind kind, Unit unit, std::string_view instruction) const {
    SCOPED_TRACE(Describe(found, program_));
    EXPECT_EQ(found.kind, kind);
    EXPECT_EQ(found.unit, unit);
    EXPECT_THAT(isa::InstructionText(program_.words, found.word), testing::StartsWith(instruction));
  }

  void ExpectValue(const Difference& found, Unit unit, Place place, int rtl, int model) const {
    ExpectAt(found, Kind::kValue, unit, unit == Unit::kSequencer ? "write 400" : Name(unit));
    EXPECT_EQ(found.rtl.place, place);
    EXPECT_EQ(found.model.place, place);
    EXPECT_EQ(found.rtl.bytes.at(0), static_cast<std::byte>(rtl));
    EXPECT_EQ(found.model.bytes.at(0), static_cast<std::byte>(model));
  }

  CycleLog log_;
  ComparedChip chip_{"odd", {.watchers = {.observers = {&log_}}}};
  isa::Program program_;
  bool faulted_ = false;
};

// The product is [[19, 28], [27, 40]].
TEST_F(DifferencesTest, Sequencer) {
  ExpectValue(Run({"77", "78"}), Unit::kSequencer, {Space::kBuffer, 400}, 78, 77);
}
TEST_F(DifferencesTest, Load) { ExpectValue(Run({"5, 6", "5, 9"}), Unit::kLoad, {Space::kBuffer, 21}, 9, 6); }
TEST_F(DifferencesTest, Activate) {
  ExpectValue(Run({"zero=3", "zero=4"}), Unit::kActivate, {Space::kBuffer, 64}, 23, 22);
}
TEST_F(DifferencesTest, Vector) {
  ExpectValue(Run({"b=100", "b=101"}), Unit::kVector, {Space::kBuffer, 64}, 123, 122);
}

TEST_F(DifferencesTest, Transpose) {
  ExpectValue(Run({"source_pitch=8", "source_pitch=4"}), Unit::kTranspose, {Space::kBuffer, 132}, 131, 130);
}

TEST_F(DifferencesTest, MatrixInALaterSampleWithItsCycleAndLayer) {
  chip_.Run(kProgram);
  log_.matrix_writes.clear();
  const Difference found = Run({"source=20[2]", "source=20[1]"});
  ExpectValue(found, Unit::kMatrix, {Space::kAccumulators, 5 * 7 * 4}, 23, 27);
  EXPECT_EQ(found.sample, 1);
  EXPECT_EQ(found.cycle, log_.matrix_writes.at(1));
  program_.layers = {{.name = "before", .words = found.word},
                     {.name = "dense", .first_word = found.word, .words = 1}};
  EXPECT_EQ(Describe(found, program_),
            fmt::format("The RTL and the ISA model first differ at cycle {} of sample 1:\n"
                        "  Layer        dense\n"
                        "  Unit         matrix, at word {}\n"
                        "  Instruction  {}\n"
                        "  Address      accumulator row 5, column 0\n"
                        "  RTL          writes 0x00000017 (23, or 3.22299e-44 in FP32)\n"
                        "  ISA model    writes 0x0000001b (27, or 3.78351e-44 in FP32)\n",
                        found.cycle, found.word, isa::InstructionText(program_.words, found.word)));
}

TEST_F(DifferencesTest, StoreNamesTheElement) {
  const Difference found = Run({"buffer=128", "buffer=64"});
  ExpectValue(found, Unit::kStore, {Space::kMemory, 132}, 131, 130);
  EXPECT_THAT(Describe(found, program_), HasSubstr("window byte 132 (element [0, 1] of the output 'c')"));
}

TEST_F(DifferencesTest, AWriteElsewhere) {
  const Difference found = Run({"target=64[8]", "target=64[9]"});
  ExpectAt(found, Kind::kWrite, Unit::kActivate, "activate");
  EXPECT_EQ(found.rtl.place, (Place{Space::kBuffer, 73}));
  EXPECT_EQ(found.model.place, (Place{Space::kBuffer, 72}));
}

TEST_F(DifferencesTest, AMissingWrite) {
  const Difference found = Run({"bytes=16", "bytes=15"});
  ExpectAt(found, Kind::kWrite, Unit::kStore, "store");
  EXPECT_EQ(found.rtl.place, std::nullopt);
  EXPECT_EQ(found.model.place, (Place{Space::kMemory, 143}));
}

TEST_F(DifferencesTest, AWriteTooMany) {
  const Difference found = Run({"bytes=8", "bytes=9"});
  ExpectAt(found, Kind::kWrite, Unit::kLoad, "load");
  EXPECT_EQ(found.rtl.place, (Place{Space::kBuffer, 24}));
  EXPECT_EQ(found.model.place, std::nullopt);
}

TEST_F(DifferencesTest, ASkippedInstruction) {
  ExpectAt(Run({"r3, 1", "r3, 0"}), Kind::kOrder, Unit::kSequencer, "write 500");
}
TEST_F(DifferencesTest, AnInstructionTooMany) {
  ExpectAt(Run({}, {"r3, 1", "r3, 0"}), Kind::kOrder, Unit::kSequencer, "write 500");
}
TEST_F(DifferencesTest, AMarkTooMany) {
  ExpectAt(Run({"bytes=16", "bytes=16 mark"}), Kind::kOrder, Unit::kStore, "halt");
}
TEST_F(DifferencesTest, OnlyTheModelLoopsForEver) {
  ExpectAt(Run({}, {"end: halt", "end: jump end"}), Kind::kOrder, Unit::kSequencer, "jump");
}

TEST_F(DifferencesTest, AFaultOnlyOnTheRtl) {
  const Difference found = Run({"memory=128", "memory=9999"});
  EXPECT_TRUE(faulted_);
  ExpectAt(found, Kind::kFault, Unit::kStore, "store");
  EXPECT_THAT(found.rtl.action, HasSubstr("memory_range"));
}

TEST_F(DifferencesTest, AFaultOnlyOnTheModel) {
  const Difference found = Run({}, {"memory=128", "memory=9999"});
  EXPECT_FALSE(faulted_);
  ExpectAt(found, Kind::kFault, Unit::kStore, "store");
  EXPECT_THAT(found.model.action, HasSubstr("memory_range"));
}

// Whether the race changes a value on the RTL depends on timing.
TEST_F(DifferencesTest, ARaceIsNamed) {
  const Edit racy = {"store waits=transpose", "store"};
  Run(racy, racy);
  EXPECT_THAT(chip_.DifferenceIn(program_), testing::AllOf(HasSubstr("buffer byte 128 is read by store"),
                                                           HasSubstr("mend the program first")));
}

TEST_F(DifferencesTest, ARaceThatChangesNoValue) {
  chip_.Run(".scratch S 64\nstore memory=S bytes=64\nload memory=S buffer=128 bytes=64\nhalt");
  EXPECT_THAT(chip_.DifferenceIn(), HasSubstr("finds a race: window byte 0"));
}

}  // namespace
}  // namespace vtpu::compare
