#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <string>

#include "sw/graph/evaluate.h"
#include "sw/import/tflite.h"
#include "sw/support/error.h"
#include "sw/tensor/npy.h"
#include "tests/import/test_model.h"

namespace vtpu::tflite::test {
namespace {

using testing::HasSubstr;

// Empty if the file is accepted. Any exception but an InputError fails the test.
std::string Refusal(std::span<const std::byte> file) {
  try {
    ImportTflite(file);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(RefusalTest, ForeignFiles) {
  EXPECT_EQ(Refusal({}), "not a TensorFlow Lite model");
  EXPECT_EQ(Refusal(EncodeNpy(Tensor::Scalar(1))), "not a TensorFlow Lite model");
  EXPECT_EQ(Refusal(std::as_bytes(std::span("version https://git-lfs"))), "not a TensorFlow Lite model");
}

TEST(RefusalTest, EveryTruncation) {
  const std::vector<std::byte> file = SmallNetwork(1).File();
  for (auto end = file.begin() + 8; end != file.end(); ++end) {
    ASSERT_THAT(Refusal(std::vector(file.begin(), end)), HasSubstr("truncated")) << end - file.begin();
  }
}

TEST(RefusalTest, ADamagedByteIsAcceptedOrAnInputError) {
  std::vector<std::byte> file = SmallNetwork(1).File();
  std::mt19937 random(1);
  size_t refused = 0;
  for (std::byte& byte : file) {
    const std::byte original = std::exchange(byte, static_cast<std::byte>(random()));
    refused += Refusal(file).empty() ? 0 : 1;
    byte = original;
  }
  EXPECT_GT(refused, file.size() / 4);
}

TEST(RefusalTest, ListsEveryUnsupportedOperator) {
  TestModel model(1);
  Value x = model.Softmax(model.Other(BuiltinOperator::SVDF, model.Input({4})));
  for (const auto code : {BuiltinOperator::WHILE, BuiltinOperator{999}, BuiltinOperator::CUSTOM}) {
    x = model.Other(code, x);
  }
  model.root().operator_codes.back()->custom_name = "Detect";
  model.Output(x);
  EXPECT_EQ(Refusal(model.File()),
            "4 of the model's operators cannot run:\n"
            "  SVDF 't1': the operator is not supported\n"
            "  WHILE 't3': the operator is not supported\n"
            "  builtin operator 999 't4': the operator is not supported\n"
            "  CUSTOM Detect 't5': the operator is not supported");
}

TEST(RefusalTest, ACustomOperatorAtTheEndCanBeCutOff) {
  TestModel model(1);
  const Value scores = model.Softmax(model.Input({4}));
  model.Output(model.Other(BuiltinOperator::CUSTOM, scores));
  EXPECT_THAT(Refusal(model.File()), HasSubstr("--output t1="));
  const graph::Graph graph = ImportTflite(model.File(), {.outputs = {"t1"}});
  EXPECT_TRUE(graph::Evaluate(graph, model.inputs())[0] == scores.data);
  EXPECT_EQ(graph.outputs()[0].quantization, scores.quantization);
}

TEST(RefusalTest, Int16Arithmetic) {
  TestModel model(1);
  model.Output(model.Softmax(model.Input({4})));
  for (const auto& tensor : model.subgraph().tensors) tensor->type = schema::TensorType::INT16;
  EXPECT_EQ(Refusal(model.File()),
            "1 of the model's operators cannot run:\n"
            "  SOFTMAX 't1': it is not supported for INT16");
}

TEST(RefusalTest, ASoftmaxTooLongToSum) {
  TestModel model(1);
  model.Output(model.Softmax(model.Input({4})));
  for (const auto& tensor : model.subgraph().tensors) tensor->shape = {3'000'000};
  EXPECT_THAT(Refusal(model.File()), HasSubstr("a row of 3000000 values is more than"));
}

// Each check changes one thing in a good network.
class InconsistencyTest : public testing::Test {
 protected:
  enum Position : uint8_t { kConv, kDepthwise, kAdd, kMaxPool, kAveragePool, kReshape, kDense, kSoftmax };

  schema::OperatorT& Op(Position op) { return *model_.subgraph().operators[op]; }
  schema::TensorT& In(Position op, int i) { return *model_.subgraph().tensors[Op(op).inputs[i]]; }
  schema::TensorT& Out(Position op) { return *model_.subgraph().tensors[Op(op).outputs[0]]; }
  schema::BufferT& Filter() { return *model_.root().buffers[In(kConv, 1).buffer]; }
  schema::Conv2DOptionsT& Conv() { return *Op(kConv).options.AsConv2DOptions(); }
  schema::FullyConnectedOptionsT& Dense() { return *Op(kDense).options.AsFullyConnectedOptions(); }

  template <typename Field, typename New = Field>
  void Expect(Field& field, New value, const char* message) {
    Field original = std::exchange(field, std::move(value));
    EXPECT_THAT(Refusal(model_.File()), HasSubstr(message));
    field = std::move(original);
  }

  void TearDown() override { EXPECT_EQ(Refusal(model_.File()), ""); }

  TestModel model_ = SmallNetwork(1);
};

TEST_F(InconsistencyTest, Structure) {
  Expect(model_.root().version, 2, "version 2 of the TensorFlow Lite format");
  Expect(model_.root().subgraphs, {}, "no subgraph");
  Expect(model_.subgraph().outputs, {}, "no outputs");
  Expect(model_.subgraph().inputs, {}, "'t0' is never written");
  Expect(model_.subgraph().inputs, {0, 0}, "'t0' is written twice");
  Expect(Op(kConv).code_index, 99, "refers to operator code 99");
  Expect(Op(kConv).inputs[0], 99, "refers to tensor 99");
  Expect(Op(kConv).inputs, {0}, "CONV_2D 't3': input 1 is missing");
  Expect(Op(kConv).outputs, {}, "'t3' is never written");
  Expect(Op(kMaxPool).inputs, {0, 0}, "takes up to 1 inputs, but has 2");
  Expect(Op(kAdd).inputs[0], Op(kAdd).outputs[0], "form a cycle");
  Expect(Op(kAdd).options, Op(kConv).options, "belong to another kind of operator");
}

TEST_F(InconsistencyTest, Tensors) {
  Expect(In(kConv, 1).buffer, 99, "refers to buffer 99");
  Expect(Filter().data, {1, 2}, "takes 162 bytes, but there are 2");
  Expect(Filter().offset, 1 << 20, "ends before the data of the tensor 't1'");
  Expect(In(kConv, 1).sparsity, std::make_unique<schema::SparsityT>(), "'t1' is sparse");
  Expect(In(kConv, 0).is_variable, true, "'t0' is a variable");
  Expect(In(kConv, 0).type, schema::TensorType::UINT8, "weights of int8 are not supported for data of uint8");
  Expect(In(kConv, 1).type, schema::TensorType::INT4, "'t1' is INT4");
  Expect(In(kConv, 2).type, schema::TensorType::FLOAT32, "does not fit 6 channels of int32");
  Expect(Out(kSoftmax).type, schema::TensorType::INT16, "a quantized result of int16");
}

TEST_F(InconsistencyTest, Shapes) {
  Expect(In(kConv, 0).shape, {-1, 10, 9, 3}, "which has a negative size");
  Expect(In(kConv, 0).shape, {1, 1 << 20, 1 << 20, 3}, "the limit is 2147483647 elements");
  Expect(In(kConv, 2).shape, {1 << 30}, "the limit is 4294967295 bytes");
  Expect(In(kConv, 0).shape, {10, 9, 3}, "input 0 needs 4 axes");
  Expect(In(kConv, 0).shape, {1, 10, 9, 4}, "does not fit the image");
  Expect(In(kConv, 2).shape, {5}, "takes 20 bytes");
  Expect(Out(kConv).shape, {1, 9, 9, 6}, "the model declares int8[1, 9, 9, 6]");
  Expect(In(kDepthwise, 1).shape, {3, 1, 3, 6}, "must begin with an axis of 1");
  Expect(In(kDense, 1).shape, {54, 5}, "the weights [54, 5] do not fit the input [1, 54]");
  Expect(Op(kAdd).inputs[0], 0, "cannot be broadcast");
  Expect(Op(kReshape).inputs[0], 0, "RESHAPE");
}

TEST_F(InconsistencyTest, Quantization) {
  Expect(In(kConv, 0).quantization, nullptr, "'t0' has no quantization");
  Expect(In(kConv, 0).quantization->scheme, 1, "not affine");
  for (const float scale : {0.0F, -1.0F, NAN, INFINITY}) {
    Expect(Out(kConv).quantization->scale[0], scale, "which are out of range");
  }
  Expect(Out(kConv).quantization->scale[0], 1e-30, "the scale factor");
  Expect(Out(kConv).quantization->zero_point[0], 128, "zero point 128");
  Expect(In(kConv, 1).quantization->zero_point[2], 1, "zero point must be 0");
  Expect(In(kConv, 1).quantization->zero_point, {}, "6 scales and 0 zero points");
  Expect(In(kConv, 1).quantization->axis, 3, "cannot have 6 scales along axis 3");
  Expect(Out(kMaxPool).quantization->scale[0], 1, "differ from the output's");
  Expect(Out(kSoftmax).quantization->zero_point[0], 0, "must be 1/256 and -128");
}

TEST_F(InconsistencyTest, Options) {
  Expect(Conv().activation, Activation::TANH, "(TANH) is not supported");
  Expect(Conv().padding, Padding{2}, "the padding 2 is unknown");
  Expect(Conv().stride_h, 0, "must be positive");
  Expect(Conv().dilation_w, -1, "must be positive");
  Expect(Conv().accumulator_type, schema::TensorType::INT64, "an accumulator of INT64");
  Expect(Dense().accumulator_type, schema::TensorType::INT64, "an accumulator of INT64");
  Expect(Dense().weights_format, 1, "shuffled weights");
  Expect(Op(kMaxPool).options.AsPool2DOptions()->filter_h, 0, "must be positive");
  Expect(Op(kAveragePool).options.AsPool2DOptions()->activation, Activation::SIGN_BIT, "(SIGN_BIT)");
  Expect(Op(kSoftmax).options.AsSoftmaxOptions()->beta, 0, "is too small");
}

}  // namespace
}  // namespace vtpu::tflite::test
