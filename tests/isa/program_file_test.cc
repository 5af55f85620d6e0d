#include "sw/isa/program_file.h"

#include <gtest/gtest.h>
#include <zlib.h>

#include <cstring>

#include "tests/isa/sample_program.h"
#include "tests/refusal.h"

namespace vtpu::isa {
namespace {

using Bytes = std::vector<std::byte>;

constexpr size_t kHeaderBytes = 24;

auto Parsing(const Bytes& bytes) {
  return [bytes] { ParseProgram(bytes); };
}

Bytes Resealed(Bytes bytes) {
  const size_t covered = bytes.size() - sizeof(uint32_t);
  const uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), covered);
  std::memcpy(&bytes[covered], &checksum, sizeof(checksum));
  return bytes;
}

TEST(ProgramFileTest, KeepsEveryField) {
  const Program read = ParseProgram(SerializeProgram(SampleProgram()));
  EXPECT_TRUE(read == SampleProgram());
  EXPECT_EQ(read.chip.name, "tiny");
}

TEST(ProgramFileTest, RefusesEveryTruncation) {
  const Bytes whole = SerializeProgram(SampleProgram());
  EXPECT_THAT(Parsing({}), Refuses("is empty"));
  for (auto end = whole.begin() + 1; end != whole.end(); ++end) {
    EXPECT_THAT(Parsing({whole.begin(), end}), Refuses("is truncated"));
  }
}

TEST(ProgramFileTest, RefusesEveryChangedByte) {
  const Bytes whole = SerializeProgram(SampleProgram());
  for (size_t position = 0; position < whole.size(); ++position) {
    Bytes bytes = whole;
    bytes[position] ^= std::byte{0x10};
    EXPECT_THAT(Parsing(bytes), Refuses(position < kHeaderBytes ? "program" : "checksum does not match"));
  }
}

TEST(ProgramFileTest, NamesWhatIsWrongWithTheFrame) {
  const auto with = [](size_t position, int value) {
    Bytes bytes = SerializeProgram(SampleProgram());
    bytes[position] = static_cast<std::byte>(value);
    return Resealed(bytes);
  };
  EXPECT_THAT(Parsing(with(1, 'P')), Refuses("not a compiled vtpu program"));
  EXPECT_THAT(Parsing(with(8, 9)), Refuses("format version 9, and this vtpu reads version 1: use a newer"));
  EXPECT_THAT(Parsing(with(12, 0)), Refuses("instruction set version 0"));
  Bytes longer = SerializeProgram(SampleProgram());
  longer.resize(longer.size() + 3);
  EXPECT_THAT(Parsing(longer), Refuses("3 bytes follow its end"));
}

TEST(ProgramFileTest, AValidChecksumDoesNotExcuseABadBody) {
  const Bytes whole = SerializeProgram(SampleProgram());
  int refused = 0;
  for (size_t position = kHeaderBytes; position < whole.size(); ++position) {
    Bytes bytes = whole;
    bytes[position] = std::byte{0xff};
    bytes = Resealed(bytes);
    try {
      EXPECT_EQ(SerializeProgram(ParseProgram(bytes)), bytes) << position;
    } catch (const InputError&) {
      ++refused;
    }
  }
  EXPECT_GT(refused, 100);
}

TEST(ProgramFileTest, RefusesWhatLiesOutsideTheWindow) {
  Program program = SampleProgram();
  program.inputs[0].offset = 989;
  EXPECT_THAT(Parsing(SerializeProgram(program)), Refuses("takes 12 bytes at offset 989"));
  program = SampleProgram();
  program.data[0].offset = -1;
  EXPECT_THAT(Parsing(SerializeProgram(program)), Refuses("constant data"));
}

}  // namespace
}  // namespace vtpu::isa
