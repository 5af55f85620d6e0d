// Between real numbers and the integers that encode them: q stands for scale * (q - zero_point). Scales and
// zero points broadcast, so Along() gives each channel its own, and Repeat() each block.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "sw/graph/fixed_point.h"
#include "sw/ops/elementwise.h"

namespace vtpu::ops {

struct Range {
  int32_t min = 0;
  int32_t max = 0;
};

// Of an integer type that an int32 holds.
Range RangeOf(DType dtype);

// Round(x / scale) + zero_point, saturated to `dtype`. A zero point is of any integer type.
Value Quantize(Value x, Operand scale, Operand zero_point, DType dtype, Ties ties = Ties::kToEven);
// Round(x / scale) for a float32, as an int32 of up to 256 either way. It is exact, and needs no floating
// point on the chip.
Value StepsByIntegers(Value x, float scale, Ties ties);
// The result has the scale's type, or is a float32 if that is a number.
Value Dequantize(Value q, Operand scale, Operand zero_point);

// x * scale for an int32, in fixed point, as TensorFlow Lite rounds it.
Value Rescale(Value x, graph::FixedPointScale scale);

struct Requantization {
  std::vector<graph::FixedPointScale> scales;  // One, or one for each entry of `axis`.
  int32_t zero_point = 0;
  int32_t min = -128;
  int32_t max = 127;
  DType dtype = DType::kInt8;
  int64_t axis = -1;
};

// Clamp(Rescale(sums + bias) + zero_point), in the narrow type. The bias broadcasts as usual. After a
// product, the activation stage does all of it, if the bias is constant.
Value Requantize(Value sums, Operand bias, const Requantization& requantization);

// table[low byte of the index], or zero past its end. It has up to 256 entries of int32 or float32.
Value LookUp(Value indices, Tensor table);

// Any function of an int8 or a uint8, as one table look-up. It is called for each of the type's 256 values,
// and `dtype`, of at most 32 bits, must hold what it returns.
Value Tabulate(Value x, DType dtype, const std::function<double(int32_t)>& function);

}  // namespace vtpu::ops
