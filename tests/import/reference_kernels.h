// TensorFlow Lite's INT8 rules as direct loops. They share no arithmetic with the importer or the graph.
#pragma once

#include <cstdint>
#include <vector>

#include "sw/graph/graph.h"
#include "sw/import/tflite/schema_generated.h"

namespace vtpu::tflite::test {

using schema::Activation;
using schema::Padding;

struct Quantized {
  Tensor data;  // int8
  Quantization quantization;
};

struct Size2d {
  int32_t rows = 1;
  int32_t columns = 1;
};

struct Window {
  Size2d size;
  Size2d stride;
  Size2d dilation;  // Pooling has none.
  Padding padding = Padding::SAME;
};

struct Weights {
  Tensor data;                // int8, in the file's layout.
  std::vector<float> scales;  // One, or one for each output channel.
  int32_t zero_point = 0;
  std::vector<int32_t> bias;  // Empty, or one for each output channel.
};

// How an operator stores its result.
struct Result {
  Quantization quantization;
  Activation activation = Activation::NONE;
};

namespace reference {

Tensor Conv2d(const Quantized& image, const Weights& weights, const Window& window, const Result& result);
Tensor DepthwiseConv2d(const Quantized& image, const Weights& weights, const Window& window,
                       const Result& result);
// Gives [rows, units].
Tensor FullyConnected(const Quantized& in, const Weights& weights, const Result& result);
Tensor Add(const Quantized& a, const Quantized& b, const Result& result);
Tensor AveragePool2d(const Quantized& image, const Window& window, Activation activation);
Tensor MaxPool2d(const Quantized& image, const Window& window, Activation activation);
Tensor Softmax(const Quantized& in, float beta);

}  // namespace reference
}  // namespace vtpu::tflite::test
