// Builds a `.tflite` file in memory from a seed, with inputs for it and the outputs that they must give.
//
//   TestModel model(seed);
//   const Value image = model.Input({1, 9, 9, 3});
//   model.Output(model.Conv2d(image, {.channels = 8, .window = {.size = {3, 3}}}));
//   EXPECT_EQ(Run(model.File(), model.inputs()), model.expected());
//
// Weights and inputs cover the whole int8 range. Scales are drawn so that most results do not saturate, and
// so that every fused activation clips some.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <random>
#include <vector>

#include "tests/import/reference_kernels.h"

namespace vtpu::tflite::test {

using schema::BuiltinOperator;

// One of the model's tensors.
struct Value : Quantized {
  int32_t index = 0;
};

// A convolution or a fully connected layer. Each reads the fields that apply to it.
struct Layer {
  int32_t channels = 1;  // Of the result. A depthwise layer's is a multiple of its input's.
  Window window;
  Activation activation = Activation::NONE;
  int32_t groups = 1;
  bool has_bias = true;
  bool scale_per_channel = true;
  int32_t weights_zero_point = 0;  // Only for a fully connected layer with one scale.
  bool keep_num_dims = false;
};

class TestModel {
 public:
  explicit TestModel(uint32_t seed);

  Value Input(const Shape& shape) { return Input(RandomValues(shape), RandomQuantization()); }
  Value Input(const Tensor& data, Quantization quantization);
  Value Constant(const Shape& shape);
  void Output(const Value& value);

  Value Conv2d(const Value& image, const Layer& layer);
  Value DepthwiseConv2d(const Value& image, const Layer& layer);
  // Sums over the input's last axis.
  Value FullyConnected(const Value& in, const Layer& layer);
  Value Add(const Value& a, const Value& b, Activation activation = Activation::NONE);
  Value AveragePool2d(const Value& image, const Window& window, Activation activation = Activation::NONE);
  Value MaxPool2d(const Value& image, const Window& window, Activation activation = Activation::NONE);
  Value Reshape(const Value& in, const Shape& shape);
  Value Softmax(const Value& in, float beta = 1);
  // An operator with no options or reference, for tests of refusals. It stands for the identity.
  Value Other(BuiltinOperator code, const Value& in);

  std::vector<std::byte> File() const;
  const std::vector<Tensor>& inputs() const { return inputs_; }
  const std::vector<Tensor>& expected() const { return expected_; }

  // For tests that change the file. The tensor with index i is named "t<i>".
  schema::ModelT& root() { return model_; }
  schema::SubgraphT& subgraph() { return *model_.subgraphs.front(); }

 private:
  float Uniform(float low, float high);
  Tensor RandomValues(const Shape& shape);
  Quantization RandomQuantization();
  Weights RandomWeights(const Value& in, const Shape& shape, const Layer& layer);

  int32_t AddTensor(const TensorType& type, const std::vector<float>& scales, int32_t zero_point);
  int32_t AddConstant(const Tensor& data, const std::vector<float>& scales = {}, int32_t zero_point = 0);
  // Returns the inputs of an operator with weights.
  std::vector<int32_t> AddWeights(const Value& in, const Weights& weights, int32_t channel_axis);
  Value AddOperator(BuiltinOperator code, std::vector<int32_t> inputs, schema::OptionsUnion options,
                    const Quantized& result);

  std::mt19937 random_;
  schema::ModelT model_;
  std::vector<Tensor> inputs_;
  std::vector<Tensor> expected_;
};

inline constexpr std::array kSupportedOperators = {BuiltinOperator::ADD,
                                                   BuiltinOperator::AVERAGE_POOL_2D,
                                                   BuiltinOperator::CONV_2D,
                                                   BuiltinOperator::DEPTHWISE_CONV_2D,
                                                   BuiltinOperator::FULLY_CONNECTED,
                                                   BuiltinOperator::MAX_POOL_2D,
                                                   BuiltinOperator::RESHAPE,
                                                   BuiltinOperator::SOFTMAX};

// One operator, on small ragged shapes, with all of its attributes drawn from the seed.
TestModel RandomOperator(BuiltinOperator code, uint32_t seed);

// A small residual classifier that has every supported operator. It takes int8[1, 10, 9, 3].
TestModel SmallNetwork(uint32_t seed);

}  // namespace vtpu::tflite::test
