// A few random programs must use every part of the instruction set. The parts come from the generated types,
// so a new operand or value fails this test until the generator knows it.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>
#include <string>

#include "sw/isa/operand_file.h"
#include "sw/reference/loops.h"
#include "tests/random/programs.h"

namespace vtpu::random_programs {
namespace {

using isa::Opcode;
using isa::Unit;

class Coverage {
 public:
  // Reads the words in order. The encoder assumes nothing at a label, so branches change no constant operand.
  void Add(const TestProgram& program) {
    std::array<isa::OperandFile, isa::kUnits> operands;
    for (const uint64_t bits : program.words) {
      const isa::Word word = isa::Word::Unpack(bits);
      isa::OperandFile& file = operands[static_cast<int>(word.unit)];
      Field("opcode", word.opcode);
      if (word.opcode == Opcode::kSet) {
        file[word.operand] = word.value + (word.ra == 1 ? program.argument : 0);
        Hit(fmt::format("{} operand from a register", Name(word.unit)), word.ra != 0);
      }
      if (word.opcode == Opcode::kRun || word.opcode == Opcode::kSync) AddControl(word);
      if (word.opcode != Opcode::kRun) continue;
      std::visit([&](const auto& nest) { AddNest(nest); }, FromOperands(word.unit, file));
    }
  }

  std::vector<std::string> Missed() const {
    std::vector<std::string> missed;
    for (const auto& [name, hit] : points_) {
      if (!hit) missed.push_back(name);
    }
    return missed;
  }

 private:
  void Hit(const std::string& name, bool hit) { points_[name] |= hit; }

  void AddControl(const isa::Word& word) {
    const auto control = isa::Control::Unpack(word.value);
    Hit(fmt::format("{} marks", Name(word.unit)), control.mark);
    for (int other = 0; other < isa::kUnits; ++other) {
      if (other == static_cast<int>(word.unit)) continue;
      Hit(fmt::format("{} waits for unit {}", Name(word.unit), other), (control.waits >> other & 1) != 0);
    }
  }

  template <typename T>
  void Field(const std::string& name, const T& value) {
    if constexpr (std::is_enum_v<T>) {
      if (!points_.contains(fmt::format("{} {}", name, isa::kNames<T>[0]))) {
        for (const std::string_view choice : isa::kNames<T>) Hit(fmt::format("{} {}", name, choice), false);
      }
      Hit(fmt::format("{} {}", name, Name(value)), true);
    } else if constexpr (isa::Record<T>) {
      T::Visit(value,
               [&](isa::Member part, auto number) { Field(fmt::format("{} {}", name, part.name), number); });
    } else if constexpr (std::same_as<T, bool>) {
      Hit(name + " on", value);
      Hit(name + " off", !value);
    } else if constexpr (std::same_as<T, isa::Value>) {
      Hit(name, value.offset != 0);
    } else if constexpr (std::integral<T>) {
      Hit(name, value != 0);
    }
  }

  template <typename Nest>
  void AddNest(const Nest& nest) {
    if constexpr (isa::LoopNest<Nest>) {
      const std::string unit(Name(Nest::kUnit));
      Hit(unit + " with all loops",
          std::count(nest.counts.begin(), nest.counts.end(), 1) == isa::kMaxLoops - Nest::kLoops);
      Nest::Visit(nest, [&]<typename T>(isa::Member member, const T& value) {
        const std::string name = fmt::format("{} {}", unit, member.name);
        if constexpr (isa::Moving<T>) AddMotion(name, Nest::kLoops, value);
        Field(name, value);
      });
      AddSpecial(nest);
    }
  }

  // A loop that runs once has stride 0.
  template <typename T>
  void AddMotion(const std::string& name, int loops, const T& moving) {
    if constexpr (std::same_as<T, isa::Guard>) {
      Hit(name + " off", moving.off());
      if (moving.off()) return;
      Hit(name + " trims the start", moving.base.offset == -1);
      Hit(name + " trims all", moving.limit.offset == 0);
    }
    for (int loop = 0; loop < loops; ++loop) {
      Hit(fmt::format("{} loop {} forward", name, loop), moving.strides[loop] > 0);
      Hit(fmt::format("{} loop {} backward", name, loop), moving.strides[loop] < 0);
    }
  }

  void AddSpecial(const auto& /*nest*/) {}

  void AddTransfer(const std::string& unit, const auto& nest) {
    for (reference::Iteration at(nest.counts); at; ++at) {
      const uint32_t offset = at.Position(nest.memory);
      Hit(unit + " across a page", offset % isa::kPageBytes + nest.bytes.offset > isa::kPageBytes);
      for (uint32_t skew = 0; skew < 8; ++skew) {
        Hit(fmt::format("{} skewed by {}", unit, skew), (offset - at.Position(nest.buffer)) % 8 == skew);
      }
    }
  }

  void AddSpecial(const isa::Load& load) { AddTransfer("load", load); }
  void AddSpecial(const isa::Store& store) { AddTransfer("store", store); }

  void AddSpecial(const isa::Matrix& matrix) {
    for (int loops = 0; loops <= isa::Matrix::kLoops; ++loops) {
      Hit(fmt::format("a product with {} tile loops", loops), matrix.taps == 0 && matrix.tile_loops == loops);
      Hit(fmt::format("a filter with {} tile loops", loops), matrix.taps > 1 && matrix.tile_loops == loops);
    }
  }

  void AddSpecial(const isa::Vector& vector) {
    Hit("all vector steps", vector.counts[1] == std::ssize(vector.steps));
    for (const isa::VectorStep& step : ActiveSteps(vector)) {
      Field("vector step", step);
      if (const auto stream = LoadedStream(step)) Field("vector load", vector.formats[*stream]);
      if (const auto stream = StoredStream(step)) Field("vector store", vector.formats[*stream]);
    }
  }

  std::map<std::string, bool> points_;
};

TEST(RandomPrograms, CoverTheInstructionSet) {
  Coverage coverage;
  for (int seed = 0; seed < 30; ++seed)
    coverage.Add(LegalProgram(isa::Preset("tiny"), seed, {.looped_links = true}));
  // What is illegal.
  std::vector<std::string> expected = {"activate element index", "opcode illegal", "transpose element index",
                                       "vector store element index"};
  for (const char* unit : {"matrix", "weights"}) {
    for (const char* element : {"float32", "index", "int16", "int32", "uint16"}) {
      expected.push_back(fmt::format("{} element {}", unit, element));
    }
  }
  EXPECT_THAT(coverage.Missed(), testing::UnorderedElementsAreArray(expected));
}

}  // namespace
}  // namespace vtpu::random_programs
