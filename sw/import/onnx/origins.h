// Keeps a quantized model on the integer datapath, with no search for patterns.
//
// Every operator is lowered on real numbers, as the model states it. Beside a float value, Origins remembers
// the integers that it came from. A product of two such values multiplies the integers, and quantizing one
// starts from them. Nothing then reads the float nodes, and the compiler drops them.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "sw/ops/value.h"

namespace vtpu::onnx {

// Stands for (integers - zero) * scale + bias. All three broadcast to the integers.
struct Encoded {
  ops::Value integers;  // Bytes, or int32 sums.
  ops::Value scale;     // float32
  ops::Value zero;      // Of the integers' type.
  std::optional<ops::Value> bias;
  std::optional<ops::Value> reach;  // Of a product's sums: a bound on their magnitude.

  bool IsBytes() const { return SizeOf(integers.dtype()) == 1 && !bias; }
  bool IsPerTensor() const { return scale.num_elements() == 1 && zero.num_elements() == 1; }
  // For bytes with one constant scale, which is positive, and one constant zero point.
  std::optional<Quantization> Fixed() const;
};

// Sums that need no zero point.
Encoded Sums(ops::Value integers, ops::Value scale, std::optional<ops::Value> reach = {});

// The most that these weights can make of any bytes, summed over `axes`.
ops::Value Reach(const Encoded& weights, const ops::Axes& axes);

// The bytes that a value is to become.
struct Target {
  DType dtype = DType::kInt8;
  Quantization quantization;
  int32_t min = 0;
  int32_t max = 0;

  int32_t Nearest(double real) const;
};

class Origins {
 public:
  // A way to quantize a value without its float form, which may not suit every target.
  using Shortcut = std::function<std::optional<ops::Value>(const Target&)>;

  // For a chip without floating point, bytes become floats by a table, and floats bytes by integer steps.
  explicit Origins(bool floating_point) : floating_point_(floating_point) {}

  // The float form, which remembers the integers.
  ops::Value Decode(const Encoded& encoded);

  // Null if the value has no such origin.
  const Encoded* FindBytes(ops::Value real) const;
  const Encoded* FindSums(ops::Value real) const;

  void Remember(ops::Value real, Shortcut shortcut) { shortcuts_.emplace(real.id(), std::move(shortcut)); }

  // As QuantizeLinear, to the zero point's type. A result that skips the float form is within one step of it.
  ops::Value Quantize(ops::Value real, ops::Value scale, ops::Value zero);
  ops::Value Quantize(ops::Value real, const Target& target) const;

  // How the model encodes these bytes, if it has said so.
  std::optional<Quantization> QuantizationOf(ops::Value bytes) const;

  // These are the operations on reals, and keep what they can of their operands' origins.
  ops::Value Add(ops::Value a, ops::Value b);
  ops::Value Subtract(ops::Value a, ops::Value b);
  ops::Value Multiply(ops::Value a, ops::Value b);
  ops::Value Clamp(ops::Value x, std::optional<ops::Value> low, std::optional<ops::Value> high);
  ops::Value Concat(const std::vector<ops::Value>& parts, int64_t axis);
  ops::Value Transpose(ops::Value x, const ops::Axes& order);
  ops::Value MatMul(ops::Value a, ops::Value b);

 private:
  void RememberSum(ops::Value sum, ops::Value a, ops::Value b, int sign_of_b);

  bool floating_point_;
  std::map<graph::NodeId, Encoded> encodings_;
  std::map<graph::NodeId, Shortcut> shortcuts_;
  std::map<graph::NodeId, Quantization> quantizations_;
};

// Whether `parameter`, as it broadcasts against a value of `rank` axes, changes along `axis`.
bool ChangesAlong(ops::Value parameter, int64_t axis, int64_t rank);

// The value of a constant with one element.
std::optional<double> Number(ops::Value value);

}  // namespace vtpu::onnx
