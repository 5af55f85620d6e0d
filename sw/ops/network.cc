#include "sw/ops/network.h"

#include <cmath>
#include <numbers>

#include "sw/ops/math.h"
#include "sw/ops/math/shortcuts.h"
#include "sw/ops/math/steps.h"
#include "sw/ops/reduce.h"
#include "sw/ops/window.h"

namespace vtpu::ops {

Value Relu(Value x) { return Maximum(x, 0); }

Value LeakyRelu(Value x, Operand slope) { return Where(x < 0, x * slope, x); }

Value Elu(Value x, double alpha) {
  return InFloat32(x, [&](Value wide) { return Where(wide < 0, Expm1(wide) * alpha, wide); });
}

Value HardSigmoid(Value x, double alpha, double beta) {
  return InFloat32(x, [&](Value wide) { return Clamp(Fma(wide, alpha, beta), 0, 1); });
}

Value HardSwish(Value x) {
  return InFloat32(x, [](Value wide) { return wide * HardSigmoid(wide, 1.0 / 6, 0.5); });
}

Value Softplus(Value x) {
  return InFloat32(x, [](Value wide) { return Log1p(ExpOfNonpositive(NegativeAbs(wide))) + Relu(wide); });
}

Value Gelu(Value x) {
  return InFloat32(x, [](Value wide) { return wide * 0.5 * OnePlusErf(wide * (std::numbers::sqrt2 / 2)); });
}

// (1 + tanh(u)) / 2 is sigmoid(2 * u).
Value GeluTanh(Value x) {
  const double slope = 2 * std::sqrt(2 / std::numbers::pi);
  return InFloat32(
      x, [&](Value wide) { return wide * Sigmoid(wide * Fma(wide * wide, 0.044715 * slope, slope)); });
}

Value Softmax(Value x, const Axes& axes) {
  return InFloat32(x, [&](Value wide) {
    const Value scores = WithRoughQuotients(wide);
    const Value powers = ExpOfNonpositive(scores - Max(scores, axes));
    // The sum is between one and the number of its terms.
    return powers * QuickReciprocal(-Sum(powers, axes));
  });
}

Value LogSoftmax(Value x, const Axes& axes) {
  return InFloat32(x, [&](Value wide) {
    const Value shifted = wide - Max(wide, axes);
    return shifted - LogSumExp(shifted, axes);
  });
}

Moments MomentsOf(Value x, const Axes& axes) {
  const Value wide = Float32(x);
  const Value mean = Mean(wide, axes);
  const Value deviation = wide - mean;
  return {mean, Mean(deviation * deviation, axes)};
}

Value Normalize(Value x, const Moments& moments, double epsilon) {
  return InFloat32(x, [&](Value wide) {
    return (wide - Float32(moments.mean)) * Rsqrt(Float32(moments.variance) + epsilon);
  });
}

Value RmsNormalize(Value x, const Axes& axes, double epsilon) {
  return InFloat32(x, [&](Value wide) { return wide * Rsqrt(Mean(wide * wide, axes) + epsilon); });
}

Value NormalizeLocalResponse(Value x, int64_t axis, const LocalResponse& response) {
  Window window(x.rank());
  window[ResolveAxis(axis, x.rank())] = {.size = response.before + 1 + response.after,
                                         .pad_before = response.before,
                                         .pad_after = response.after};
  return InFloat32(x, [&](Value wide) {
    const Value squares = ReduceWindow(graph::ReduceOp::kSum, wide * wide, window);
    return wide * Pow(Fma(squares, response.alpha, response.bias), -response.beta);
  });
}

}  // namespace vtpu::ops
