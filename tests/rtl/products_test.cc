// Every pair of integers that a cell of the MXU can be given, on the whole chip.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cstring>
#include <string>
#include <vector>

#include "sim/chip/built_presets.h"
#include "sw/isa/assembler.h"
#include "tests/rtl/chips.h"
#include "tests/rtl/runs.h"

namespace vtpu {
namespace {

constexpr int kValues = 256;

struct Format {
  bool is_signed;
  int zero;

  std::string Operands() const {
    return fmt::format("element={} zero={}", is_signed ? "int8" : "uint8", zero);
  }
  int Value(int byte) const { return (is_signed ? static_cast<int8_t>(byte) : byte) - zero; }
};

// The window starts with the 256 bytes. Their products follow, by weight and then by input.
random_programs::TestProgram OuterProduct(const isa::ChipConfig& chip, const Format& inputs,
                                          const Format& weights) {
  std::string text = "load memory=0 buffer=0 bytes=256 signals=sequencer\nsync sequencer waits=load\n";
  for (int first = 0; first < kValues * kValues; first += chip.accumulator_rows) {
    text += fmt::format(R"(
      weights source={weight} lanes=1 {weights}
      matrix counts=[accumulator_rows] source={input}[1] lanes=1 {inputs} accumulator=0[1] signals=activate
      activate waits=matrix counts=[accumulator_rows] accumulator=0[1] target=256[4] element=int32 lanes=1 signals=store
      store waits=activate buffer=256 memory=256 + 4 * {first} bytes=4 * accumulator_rows signals=matrix
      sync matrix waits=store
    )",
                        fmt::arg("weight", first / kValues), fmt::arg("weights", weights.Operands()),
                        fmt::arg("input", first % kValues), fmt::arg("inputs", inputs.Operands()),
                        fmt::arg("first", first));
  }
  random_programs::TestProgram program = {.words = isa::Assemble(text + "halt\n", "products", chip).words};
  for (int byte = 0; byte < kValues; ++byte) program.window.push_back(static_cast<std::byte>(byte));
  program.window.resize(kValues + (sizeof(int32_t) * kValues * kValues));
  return program;
}

void ExpectEveryProduct(const Format& inputs, const Format& weights) {
  if (!sim::BuiltPresets().contains("tiny")) GTEST_SKIP() << "the tiny RTL is not built";
  Device device = OpenRtl("tiny");
  const std::vector<std::byte> window = RunOnRtl(device, OuterProduct(device.chip(), inputs, weights)).window;
  for (int pair = 0; pair < kValues * kValues; ++pair) {
    const int input = inputs.Value(pair % kValues);
    const int weight = weights.Value(pair / kValues);
    int32_t product = 0;
    std::memcpy(&product, &window[kValues + (sizeof(product) * pair)], sizeof(product));
    ASSERT_EQ(product, input * weight) << input << " x " << weight;
  }
}

TEST(ProductsTest, OfEveryPairOfSignedBytes) { ExpectEveryProduct({true, 0}, {true, 0}); }

// With these zero points, the operands are all from -255 to 255.
TEST(ProductsTest, OfEveryPairOfBytesLessTheirZeroPoints) {
  for (const Format inputs : {Format{true, -128}, Format{false, 255}}) {
    for (const Format weights : {Format{false, 0}, Format{true, 127}}) ExpectEveryProduct(inputs, weights);
  }
}

}  // namespace
}  // namespace vtpu
