#include "tests/import/reference_kernels.h"

#include <gemmlowp/fixedpoint/fixedpoint.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <functional>
#include <span>

namespace vtpu::tflite::test::reference {
namespace {

// x times a real factor, with the kernels' two roundings.
int32_t Scale(int32_t x, double factor) {
  int exponent = 0;
  double mantissa = std::round(std::ldexp(std::frexp(factor, &exponent), 31));
  if (mantissa == 0x1p31) {
    mantissa = 0x1p30;
    ++exponent;
  }
  if (exponent < -31) return 0;
  const int32_t product =
      gemmlowp::SaturatingRoundingDoublingHighMul(x << std::max(exponent, 0), static_cast<int32_t>(mantissa));
  return gemmlowp::RoundingDivideByPOT(product, std::max(-exponent, 0));
}

int8_t Activate(int32_t value, const Result& result) {
  const auto level = [&](float real) -> int32_t {
    return result.quantization.zero_point + std::lround(real / result.quantization.scale);
  };
  if (result.activation == Activation::RELU) value = std::max(value, level(0));
  if (result.activation == Activation::RELU6) value = std::clamp(value, level(0), level(6));
  if (result.activation == Activation::RELU_N1_TO_1) value = std::clamp(value, level(-1), level(1));
  return std::clamp(value, -128, 127);
}

// `sum_scale` is the real value of one unit of the sum.
int8_t Store(int32_t sum, double sum_scale, const Result& result) {
  return Activate(Scale(sum, sum_scale / result.quantization.scale) + result.quantization.zero_point, result);
}

int32_t Bias(const Weights& weights, int64_t channel) {
  return weights.bias.empty() ? 0 : weights.bias[channel];
}

double SumScale(const Quantized& in, const Weights& weights, int64_t channel) {
  return double{in.quantization.scale} * weights.scales[channel % weights.scales.size()];
}

// A place in a window that lies inside the image.
struct Tap {
  int64_t number;  // Row-major, within the window.
  std::span<const int8_t> pixel;
};

struct Sweep {
  int64_t positions;
  int64_t start;  // Of the first window.
};

Sweep SweepAxis(int64_t length, int64_t size, int64_t stride, int64_t dilation, Padding padding) {
  const int64_t span = dilation * (size - 1) + 1;
  const int64_t positions = (length + stride - (padding == Padding::SAME ? 1 : span)) / stride;
  return {positions, -std::max<int64_t>((positions - 1) * stride + span - length, 0) / 2};
}

// Calls `element` with the taps and the channel of each element of the result.
Tensor Slide(const Tensor& image, const Window& window, int64_t channels,
             const std::function<int8_t(std::span<const Tap>, int64_t)>& element) {
  const Shape& in = image.shape();
  const auto& [size, stride, dilation, padding] = window;
  const Sweep down = SweepAxis(in[1], size.rows, stride.rows, dilation.rows, padding);
  const Sweep across = SweepAxis(in[2], size.columns, stride.columns, dilation.columns, padding);
  std::vector<int8_t> out;
  for (int64_t batch = 0; batch < in[0]; ++batch) {
    for (int64_t position = 0; position < down.positions * across.positions; ++position) {
      const int64_t top = down.start + position / across.positions * stride.rows;
      const int64_t left = across.start + position % across.positions * stride.columns;
      std::vector<Tap> taps;
      for (int64_t tap = 0; tap < size.rows * size.columns; ++tap) {
        const int64_t y = top + tap / size.columns * dilation.rows;
        const int64_t x = left + tap % size.columns * dilation.columns;
        if (y < 0 || y >= in[1] || x < 0 || x >= in[2]) continue;
        taps.push_back({tap, image.values<int8_t>().subspan(((batch * in[1] + y) * in[2] + x) * in[3])});
      }
      for (int64_t channel = 0; channel < channels; ++channel) out.push_back(element(taps, channel));
    }
  }
  return Tensor::Of({in[0], down.positions, across.positions, channels}, out);
}

// The element of `tensor` that broadcasting puts at `position` of `shape`.
int8_t BroadcastElement(const Tensor& tensor, const Shape& shape, int64_t position) {
  int64_t index = 0;
  int64_t stride = 1;
  auto outer = shape.rbegin();
  for (auto size = tensor.shape().rbegin(); size != tensor.shape().rend(); ++size, ++outer) {
    index += position % *outer % *size * stride;
    stride *= *size;
    position /= *outer;
  }
  return tensor.values<int8_t>()[index];
}

}  // namespace

Tensor Conv2d(const Quantized& image, const Weights& weights, const Window& window, const Result& result) {
  const Shape& filter = weights.data.shape();
  const int64_t depth = filter[3];
  const int64_t filters_per_group = filter[0] / (image.data.shape()[3] / depth);
  const auto w = weights.data.values<int8_t>();
  return Slide(image.data, window, filter[0], [&](std::span<const Tap> taps, int64_t channel) {
    int32_t sum = Bias(weights, channel);
    for (const Tap& tap : taps) {
      for (int64_t i = 0; i < depth; ++i) {
        sum += (tap.pixel[channel / filters_per_group * depth + i] - image.quantization.zero_point) *
               w[(channel * filter[1] * filter[2] + tap.number) * depth + i];
      }
    }
    return Store(sum, SumScale(image, weights, channel), result);
  });
}

Tensor DepthwiseConv2d(const Quantized& image, const Weights& weights, const Window& window,
                       const Result& result) {
  const int64_t channels = weights.data.shape()[3];
  const int64_t multiplier = channels / image.data.shape()[3];
  const auto w = weights.data.values<int8_t>();
  return Slide(image.data, window, channels, [&](std::span<const Tap> taps, int64_t channel) {
    int32_t sum = Bias(weights, channel);
    for (const Tap& tap : taps) {
      sum += (tap.pixel[channel / multiplier] - image.quantization.zero_point) *
             w[tap.number * channels + channel];
    }
    return Store(sum, SumScale(image, weights, channel), result);
  });
}

Tensor FullyConnected(const Quantized& in, const Weights& weights, const Result& result) {
  const int64_t units = weights.data.shape()[0];
  const int64_t depth = weights.data.shape()[1];
  const auto x = in.data.values<int8_t>();
  const auto w = weights.data.values<int8_t>();
  const int64_t rows = std::ssize(x) / depth;
  std::vector<int8_t> out;
  for (int64_t row = 0; row < rows; ++row) {
    for (int64_t unit = 0; unit < units; ++unit) {
      int32_t sum = Bias(weights, unit);
      for (int64_t i = 0; i < depth; ++i) {
        sum += (x[row * depth + i] - in.quantization.zero_point) * (w[unit * depth + i] - weights.zero_point);
      }
      // The kernel for one scale rounds the product of the scales to a float32.
      const double scale = SumScale(in, weights, unit);
      out.push_back(Store(sum, weights.scales.size() == 1 ? static_cast<float>(scale) : scale, result));
    }
  }
  return Tensor::Of({rows, units}, out);
}

Tensor Add(const Quantized& a, const Quantized& b, const Result& result) {
  Shape shape(std::max(a.data.shape().size(), b.data.shape().size()), 1);
  for (const Shape& side : {a.data.shape(), b.data.shape()}) {
    std::transform(side.rbegin(), side.rend(), shape.rbegin(), shape.rbegin(), std::ranges::max);
  }
  const double common = 2.0 * std::max(a.quantization.scale, b.quantization.scale);
  std::vector<int8_t> out(NumElements(shape));
  for (int64_t i = 0; i < std::ssize(out); ++i) {
    const auto term = [&](const Quantized& side) {
      const int32_t value = BroadcastElement(side.data, shape, i) - side.quantization.zero_point;
      return Scale(value * (1 << 20), side.quantization.scale / common);
    };
    out[i] = Store(term(a) + term(b), common / (1 << 20), result);
  }
  return Tensor::Of(shape, out);
}

Tensor AveragePool2d(const Quantized& image, const Window& window, Activation activation) {
  return Slide(image.data, window, image.data.shape()[3], [&](std::span<const Tap> taps, int64_t channel) {
    double sum = 0;
    for (const Tap& tap : taps) sum += tap.pixel[channel];
    return Activate(std::lround(sum / taps.size()), {image.quantization, activation});
  });
}

Tensor MaxPool2d(const Quantized& image, const Window& window, Activation activation) {
  return Slide(image.data, window, image.data.shape()[3], [&](std::span<const Tap> taps, int64_t channel) {
    const Tap largest = std::ranges::max(taps, {}, [&](const Tap& tap) { return tap.pixel[channel]; });
    return Activate(largest.pixel[channel], {image.quantization, activation});
  });
}

Tensor Softmax(const Quantized& in, float beta) {
  using Fraction = gemmlowp::FixedPoint<int32_t, 0>;
  const double to_q5 = std::min(double{beta} * in.quantization.scale * 0x1p26, 0x1p31 - 1);
  const double farthest = std::ldexp(31, 26 - (std::ilogb(to_q5) + 1));
  const size_t length = in.data.shape().back();
  std::vector<int8_t> out;
  for (auto rest = in.data.values<int8_t>(); !rest.empty(); rest = rest.subspan(length)) {
    const int largest = std::ranges::max(rest.first(length));
    std::vector<Fraction> exps;
    uint64_t sum = 0;  // With 19 bits after the point.
    for (const int value : rest.first(length)) {
      exps.push_back(largest - value > farthest
                         ? Fraction::Zero()
                         : exp_on_negative_values(
                               gemmlowp::FixedPoint<int32_t, 5>::FromRaw(Scale(value - largest, to_q5))));
      sum += gemmlowp::Rescale<12>(exps.back()).raw();
    }
    // The sum is (1 + fraction) * 2^power.
    const int power = std::bit_width(sum) - 20;
    const Fraction reciprocal = one_over_one_plus_x_for_x_in_0_1(
        Fraction::FromRaw((sum << std::countl_zero(sum) >> 32) & 0x7fff'ffff));
    for (const Fraction exp : exps) {
      const int64_t share = std::llround(std::ldexp((exp * reciprocal).raw(), 8 - 31 - power));
      out.push_back(std::min<int64_t>(share, 255) - 128);
    }
  }
  return Tensor::Of(in.data.shape(), out);
}

}  // namespace vtpu::tflite::test::reference
