#include "tests/import/test_model.h"

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <string>
#include <utility>

namespace vtpu::tflite::test {
namespace {

template <typename T>
T& Append(std::vector<std::unique_ptr<T>>& table) {
  return *table.emplace_back(std::make_unique<T>());
}

template <typename Options>
schema::OptionsUnion Wrap(Options options) {
  schema::OptionsUnion wrapped;
  wrapped.Set(std::move(options));
  return wrapped;
}

template <typename Options>
schema::OptionsUnion WindowOptions(const Window& window, Activation activation) {
  Options options;
  options.padding = window.padding;
  options.stride_h = window.stride.rows;
  options.stride_w = window.stride.columns;
  options.activation = activation;
  if constexpr (std::is_same_v<Options, schema::Pool2DOptionsT>) {
    options.filter_h = window.size.rows;
    options.filter_w = window.size.columns;
  } else {
    options.dilation_h = window.dilation.rows;
    options.dilation_w = window.dilation.columns;
  }
  return Wrap(options);
}

}  // namespace

TestModel::TestModel(uint32_t seed) : random_(seed) {
  model_.version = 3;
  Append(model_.subgraphs);
  Append(model_.buffers);  // Buffer 0 stands for no data.
}

Value TestModel::Input(const Tensor& data, Quantization quantization) {
  const int32_t index = AddTensor(data.type(), {quantization.scale}, quantization.zero_point);
  subgraph().inputs.push_back(index);
  inputs_.push_back(data);
  return {{data, quantization}, index};
}

Value TestModel::Constant(const Shape& shape) {
  const Quantized value{RandomValues(shape), RandomQuantization()};
  return {value, AddConstant(value.data, {value.quantization.scale}, value.quantization.zero_point)};
}

void TestModel::Output(const Value& value) {
  subgraph().outputs.push_back(value.index);
  expected_.push_back(value.data);
}

Value TestModel::Conv2d(const Value& image, const Layer& layer) {
  const auto [rows, columns] = layer.window.size;
  const Weights weights =
      RandomWeights(image, {layer.channels, rows, columns, image.data.shape()[3] / layer.groups}, layer);
  const Result result{RandomQuantization(), layer.activation};
  return AddOperator(BuiltinOperator::CONV_2D, AddWeights(image, weights, 0),
                     WindowOptions<schema::Conv2DOptionsT>(layer.window, layer.activation),
                     {reference::Conv2d(image, weights, layer.window, result), result.quantization});
}

Value TestModel::DepthwiseConv2d(const Value& image, const Layer& layer) {
  const auto [rows, columns] = layer.window.size;
  const Weights weights = RandomWeights(image, {1, rows, columns, layer.channels}, layer);
  const Result result{RandomQuantization(), layer.activation};
  return AddOperator(BuiltinOperator::DEPTHWISE_CONV_2D, AddWeights(image, weights, 3),
                     WindowOptions<schema::DepthwiseConv2DOptionsT>(layer.window, layer.activation),
                     {reference::DepthwiseConv2d(image, weights, layer.window, result), result.quantization});
}

Value TestModel::FullyConnected(const Value& in, const Layer& layer) {
  Shape shape = in.data.shape();
  const Weights weights = RandomWeights(in, {layer.channels, shape.back()}, layer);
  const Result result{RandomQuantization(), layer.activation};
  const Tensor rows = reference::FullyConnected(in, weights, result);
  shape.back() = layer.channels;
  schema::FullyConnectedOptionsT options;
  options.activation = layer.activation;
  options.keep_num_dims = layer.keep_num_dims;
  return AddOperator(BuiltinOperator::FULLY_CONNECTED, AddWeights(in, weights, 0), Wrap(options),
                     {layer.keep_num_dims ? rows.Reshaped(shape) : rows, result.quantization});
}

Value TestModel::Add(const Value& a, const Value& b, Activation activation) {
  const Result result{RandomQuantization(), activation};
  schema::AddOptionsT options;
  options.activation = activation;
  return AddOperator(BuiltinOperator::ADD, {a.index, b.index}, Wrap(options),
                     {reference::Add(a, b, result), result.quantization});
}

Value TestModel::AveragePool2d(const Value& image, const Window& window, Activation activation) {
  return AddOperator(BuiltinOperator::AVERAGE_POOL_2D, {image.index},
                     WindowOptions<schema::Pool2DOptionsT>(window, activation),
                     {reference::AveragePool2d(image, window, activation), image.quantization});
}

Value TestModel::MaxPool2d(const Value& image, const Window& window, Activation activation) {
  return AddOperator(BuiltinOperator::MAX_POOL_2D, {image.index},
                     WindowOptions<schema::Pool2DOptionsT>(window, activation),
                     {reference::MaxPool2d(image, window, activation), image.quantization});
}

Value TestModel::Reshape(const Value& in, const Shape& shape) {
  // Files give the shape as an input or as an option, and may leave one size to be worked out.
  schema::ReshapeOptionsT options;
  std::vector<int32_t>& sizes = options.new_shape;
  sizes.assign(shape.begin(), shape.end());
  if (const size_t axis = random_() % (sizes.size() + 1); axis < sizes.size()) sizes[axis] = -1;
  const Quantized result{in.data.Reshaped(shape), in.quantization};
  if (sizes.empty() || random_() % 2 == 0) {
    return AddOperator(BuiltinOperator::RESHAPE, {in.index}, Wrap(options), result);
  }
  return AddOperator(BuiltinOperator::RESHAPE,
                     {in.index, AddConstant(Tensor::Of({std::ssize(sizes)}, sizes))}, {}, result);
}

Value TestModel::Softmax(const Value& in, float beta) {
  schema::SoftmaxOptionsT options;
  options.beta = beta;
  return AddOperator(BuiltinOperator::SOFTMAX, {in.index}, Wrap(options),
                     {reference::Softmax(in, beta), {1.0F / 256, -128}});
}

Value TestModel::Other(BuiltinOperator code, const Value& in) {
  return AddOperator(code, {in.index}, {}, in);
}

std::vector<std::byte> TestModel::File() const {
  flatbuffers::FlatBufferBuilder builder;
  schema::FinishModelBuffer(builder, schema::Model::Pack(builder, &model_));
  const auto bytes = std::as_bytes(std::span(builder.GetBufferPointer(), builder.GetSize()));
  return {bytes.begin(), bytes.end()};
}

float TestModel::Uniform(float low, float high) { return std::uniform_real_distribution(low, high)(random_); }

Tensor TestModel::RandomValues(const Shape& shape) {
  std::vector<int8_t> values(NumElements(shape));
  std::ranges::generate(values, std::ref(random_));
  return Tensor::Of(shape, values);
}

// Converted models often have the lowest zero point, after a ReLU.
Quantization TestModel::RandomQuantization() {
  return {Uniform(0.02, 0.08), random_() % 4 == 0 ? -128 : static_cast<int32_t>(Uniform(-90, 90))};
}

Weights TestModel::RandomWeights(const Value& in, const Shape& shape, const Layer& layer) {
  // The scale at which a sum's real value is about one, going by the root mean squares of its factors.
  constexpr float kTypicalWeight = 74;
  float squares = 1;
  for (const int8_t value : in.data.values<int8_t>())
    squares += std::pow(value - in.quantization.zero_point, 2);
  const int64_t terms = NumElements(shape) / layer.channels;
  const float typical_sum = kTypicalWeight * std::sqrt(squares * terms / in.data.type().num_elements());
  const float unit_scale = 1 / (typical_sum * in.quantization.scale);

  Weights weights{RandomValues(shape), std::vector<float>(layer.scale_per_channel ? layer.channels : 1),
                  layer.weights_zero_point, std::vector<int32_t>(layer.has_bias ? layer.channels : 0)};
  for (float& scale : weights.scales) scale = Uniform(1, 4) * unit_scale;
  for (int32_t& bias : weights.bias) bias = Uniform(-1, 1) * typical_sum;
  return weights;
}

int32_t TestModel::AddTensor(const TensorType& type, const std::vector<float>& scales, int32_t zero_point) {
  const int32_t index = subgraph().tensors.size();
  schema::TensorT& tensor = Append(subgraph().tensors);
  tensor.name = "t" + std::to_string(index);
  tensor.type = type.dtype == DType::kInt8 ? schema::TensorType::INT8 : schema::TensorType::INT32;
  tensor.shape.assign(type.shape.begin(), type.shape.end());
  tensor.quantization = std::make_unique<schema::QuantizationT>();
  tensor.quantization->scale = scales;
  tensor.quantization->zero_point.assign(scales.size(), zero_point);
  return index;
}

int32_t TestModel::AddConstant(const Tensor& data, const std::vector<float>& scales, int32_t zero_point) {
  const int32_t index = AddTensor(data.type(), scales, zero_point);
  subgraph().tensors[index]->buffer = model_.buffers.size();
  const auto* bytes = reinterpret_cast<const uint8_t*>(data.bytes().data());
  Append(model_.buffers).data.assign(bytes, bytes + data.bytes().size());
  return index;
}

std::vector<int32_t> TestModel::AddWeights(const Value& in, const Weights& weights, int32_t channel_axis) {
  const int32_t filter = AddConstant(weights.data, weights.scales, weights.zero_point);
  subgraph().tensors[filter]->quantization->axis = channel_axis;
  if (weights.bias.empty()) return {in.index, filter, -1};
  std::vector<float> bias_scales = weights.scales;
  for (float& scale : bias_scales) scale *= in.quantization.scale;
  return {in.index, filter, AddConstant(Tensor::Of({std::ssize(weights.bias)}, weights.bias), bias_scales)};
}

Value TestModel::AddOperator(BuiltinOperator code, std::vector<int32_t> inputs, schema::OptionsUnion options,
                             const Quantized& result) {
  const int32_t index =
      AddTensor(result.data.type(), {result.quantization.scale}, result.quantization.zero_point);
  schema::OperatorT& op = Append(subgraph().operators);
  op.code_index = model_.operator_codes.size();
  op.inputs = std::move(inputs);
  op.outputs = {index};
  op.options = std::move(options);
  schema::OperatorCodeT& entry = Append(model_.operator_codes);
  entry.code = code;
  entry.short_code = static_cast<int8_t>(std::min(code, BuiltinOperator::PLACEHOLDER_FOR_GREATER_OP_CODES));
  return {result, index};
}

}  // namespace vtpu::tflite::test
