// Every combination of the operators' attributes, which random draws only sample.
#include <fmt/format.h>

#include <array>

#include "sw/graph/evaluate.h"
#include "sw/import/tflite.h"
#include "tests/compiler/harness.h"
#include "tests/import/test_model.h"

namespace vtpu::compiler::test {
namespace {

using tflite::test::Activation;
using tflite::test::Padding;
using tflite::test::Size2d;
using tflite::test::TestModel;
using tflite::test::Value;
using tflite::test::Window;

constexpr std::array kActivations = {Activation::NONE, Activation::RELU, Activation::RELU_N1_TO_1,
                                     Activation::RELU6};

// Strides below, at and above the window's size, on each axis.
std::vector<Window> Windows(const std::vector<Size2d>& dilations) {
  std::vector<Window> windows;
  for (const Padding padding : {Padding::SAME, Padding::VALID}) {
    for (const Size2d stride : {Size2d{1, 1}, {1, 2}, {2, 1}, {2, 3}, {3, 4}}) {
      for (const Size2d dilation : dilations) windows.push_back({{2, 3}, stride, dilation, padding});
    }
  }
  return windows;
}

class AttributesTest : public CompilerTest {
 protected:
  // `add` is given each window with each activation.
  void ExpectRight(const std::vector<Window>& windows,
                   const std::function<Value(TestModel&, const Value&, const Window&, Activation)>& add) {
    for (uint32_t seed = 0; const Window& window : windows) {
      SCOPED_TRACE(fmt::format("{} padding, stride {} x {}, dilation {} x {}",
                               EnumNamePadding(window.padding), window.stride.rows, window.stride.columns,
                               window.dilation.rows, window.dilation.columns));
      TestModel model(++seed);
      const Value image = model.Input({1, 5, 8, 3});
      for (const Activation activation : kActivations) model.Output(add(model, image, window, activation));
      const graph::Graph graph = ImportTflite(model.File());
      ASSERT_TRUE(Evaluate(graph, model.inputs()) == model.expected());
      ExpectOutputs(device_, graph, model.inputs(), model.expected());
    }
  }

  const std::vector<Window> dilated_ = Windows({{1, 1}, {1, 2}, {2, 1}, {3, 3}});
};

TEST_P(AttributesTest, Convolution) {
  ExpectRight(dilated_, [](TestModel& model, const Value& image, const Window& window,
                           Activation activation) { return model.Conv2d(image, {5, window, activation}); });
}

TEST_P(AttributesTest, DepthwiseConvolution) {
  for (const int multiplier : {1, 2, 3}) {
    SCOPED_TRACE(fmt::format("depth multiplier {}", multiplier));
    ExpectRight(dilated_,
                [=](TestModel& model, const Value& image, const Window& window, Activation activation) {
                  return model.DepthwiseConv2d(image, {3 * multiplier, window, activation});
                });
  }
}

TEST_P(AttributesTest, AveragePool) { ExpectRight(Windows({{}}), &TestModel::AveragePool2d); }
TEST_P(AttributesTest, MaxPool) { ExpectRight(Windows({{}}), &TestModel::MaxPool2d); }

TEST_P(AttributesTest, FullyConnectedAndAdd) {
  TestModel model(1);
  const Value in = model.Input({2, 3, 19});
  for (const Activation activation : kActivations) {
    for (const bool has_bias : {false, true}) {
      for (const bool per_channel : {false, true}) {
        model.Output(model.FullyConnected(in, {.channels = 7,
                                               .activation = activation,
                                               .has_bias = has_bias,
                                               .scale_per_channel = per_channel}));
      }
    }
    for (const Shape& shape : {Shape{2, 3, 19}, {3, 1}, {19}, {1}}) {
      model.Output(model.Add(in, model.Input(shape), activation));
    }
  }
  ExpectOutputs(device_, ImportTflite(model.File()), model.inputs(), model.expected());
}

// The attributes change the loop nest, and the random operators already take loop nests to every chip.
std::vector<Target> FewTargets() {
  std::vector<Target> targets = Targets();
  std::erase_if(targets,
                [](const Target& target) { return target.chip.name != (target.rtl ? "edge" : "tiny"); });
  return targets;
}

INSTANTIATE_TEST_SUITE_P(, AttributesTest, testing::ValuesIn(FewTargets()),
                         testing::PrintToStringParamName());

}  // namespace
}  // namespace vtpu::compiler::test
