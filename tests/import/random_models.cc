#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "tests/import/test_model.h"

namespace vtpu::tflite::test {
namespace {

// Draws one operator. Each draw is a statement or part of a braced list, so their order is fixed.
class OperatorDraw {
 public:
  OperatorDraw(TestModel& model, uint32_t seed) : model_(model), random_(~seed) {}

  Value Conv2d() {
    Layer layer = DrawLayer();
    layer.groups = OneIn(3) ? Between(2, 4) : 1;
    layer.channels = layer.groups * Between(1, 20 / layer.groups);
    return model_.Conv2d(Image(layer.window, layer.groups * Between(1, 20 / layer.groups)), layer);
  }

  Value DepthwiseConv2d() {
    Layer layer = DrawLayer();
    const int32_t multiplier = OneIn(2) ? Between(2, 4) : 1;
    const int32_t channels = Between(1, 36 / multiplier);
    layer.channels = channels * multiplier;
    return model_.DepthwiseConv2d(Image(layer.window, channels), layer);
  }

  Value FullyConnected() {
    Layer layer = DrawLayer();
    layer.channels = Between(1, 40);
    layer.keep_num_dims = OneIn(2);
    if (!layer.scale_per_channel && OneIn(2)) layer.weights_zero_point = Between(-128, 127);
    return model_.FullyConnected(model_.Input(DrawShape(70)), layer);
  }

  Value Add() {
    const Shape shape = DrawShape(20);
    const bool broadcasts = OneIn(2);
    const auto part = [&] {
      if (!broadcasts) return Shape(shape);
      Shape sizes(shape.begin() + (OneIn(2) ? Between(0, shape.size()) : 0), shape.end());
      for (int64_t& size : sizes) size = OneIn(3) ? 1 : size;
      return sizes;
    };
    Value a = model_.Input(part());
    Value b = OneIn(3) ? model_.Constant(part()) : model_.Input(part());
    if (OneIn(2)) std::swap(a, b);
    return model_.Add(a, b, DrawActivation());
  }

  Value Pool(Value (TestModel::*pool)(const Value&, const Window&, Activation)) {
    Window window = DrawWindow();
    window.dilation = {};
    const Value image = Image(window, Between(1, 20));
    return (model_.*pool)(image, window, DrawActivation());
  }

  Value Reshape() {
    Shape shape = DrawShape(20);
    const Value in = model_.Input(shape);
    std::ranges::shuffle(shape, random_);
    return model_.Reshape(in, OneIn(3) ? Shape{1, NumElements(shape)} : shape);
  }

  Value Softmax() {
    const Value in = model_.Input(DrawShape(OneIn(8) ? 1100 : 20));
    return model_.Softmax(in, std::ldexp(1, Between(-6, 6)));
  }

 private:
  int32_t Between(int32_t low, int32_t high) {
    return low + static_cast<int32_t>(random_() % (high - low + 1));
  }
  bool OneIn(int32_t count) { return Between(1, count) == 1; }
  Activation DrawActivation() { return static_cast<Activation>(Between(0, 3)); }

  Window DrawWindow() {
    const auto up_to = [&](int32_t most) { return Size2d{Between(1, most), Between(1, most)}; };
    return {up_to(5), up_to(4), OneIn(2) ? up_to(3) : Size2d{}, OneIn(2) ? Padding::SAME : Padding::VALID};
  }

  Layer DrawLayer() {
    return {.window = DrawWindow(),
            .activation = DrawActivation(),
            .has_bias = !OneIn(4),
            .scale_per_channel = !OneIn(3)};
  }

  Shape DrawShape(int32_t longest_row) {
    Shape shape(Between(1, 4));
    for (int64_t& size : shape) size = Between(1, 4);
    shape.back() = Between(1, longest_row);
    return shape;
  }

  // With SAME padding, the image may be smaller than the window.
  Value Image(const Window& window, int32_t channels) {
    const auto length = [&](int32_t size, int32_t dilation) {
      return Between(1, 9) + (window.padding == Padding::VALID ? (size - 1) * dilation : 0);
    };
    return model_.Input({OneIn(4) ? 2 : 1, length(window.size.rows, window.dilation.rows),
                         length(window.size.columns, window.dilation.columns), channels});
  }

  TestModel& model_;
  std::mt19937 random_;
};

Value Draw(OperatorDraw draw, BuiltinOperator code) {
  switch (code) {
    case BuiltinOperator::ADD:
      return draw.Add();
    case BuiltinOperator::AVERAGE_POOL_2D:
      return draw.Pool(&TestModel::AveragePool2d);
    case BuiltinOperator::CONV_2D:
      return draw.Conv2d();
    case BuiltinOperator::DEPTHWISE_CONV_2D:
      return draw.DepthwiseConv2d();
    case BuiltinOperator::FULLY_CONNECTED:
      return draw.FullyConnected();
    case BuiltinOperator::MAX_POOL_2D:
      return draw.Pool(&TestModel::MaxPool2d);
    case BuiltinOperator::RESHAPE:
      return draw.Reshape();
    case BuiltinOperator::SOFTMAX:
      return draw.Softmax();
    default:
      throw std::invalid_argument(EnumNameBuiltinOperator(code));
  }
}

}  // namespace

TestModel RandomOperator(BuiltinOperator code, uint32_t seed) {
  TestModel model(seed);
  model.Output(Draw({model, seed}, code));
  return model;
}

TestModel SmallNetwork(uint32_t seed) {
  TestModel model(seed);
  const Window three_by_three{.size = {3, 3}};
  const Value stem = model.Conv2d(model.Input({1, 10, 9, 3}), {6, three_by_three, Activation::RELU});
  Value x = model.DepthwiseConv2d(stem, {6, three_by_three, Activation::RELU6});
  x = model.Add(x, stem);
  x = model.MaxPool2d(x, {.size = {2, 2}, .stride = {2, 2}});
  x = model.AveragePool2d(x, {.size = {3, 3}, .stride = {2, 2}});
  x = model.FullyConnected(model.Reshape(x, {1, 54}), {.channels = 5, .scale_per_channel = false});
  model.Output(model.Softmax(x));
  return model;
}

}  // namespace vtpu::tflite::test
