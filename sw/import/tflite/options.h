// The options that several operators share: fused activations and padding.
#pragma once

#include <cstdint>
#include <vector>

#include "sw/graph/builders.h"
#include "sw/import/tflite/operation.h"

namespace vtpu::tflite {

// Scales `sums + bias` to the operator's output, and applies the activation.
graph::NodeId Requantize(Operation& op, graph::NodeId sums, graph::NodeId bias,
                         std::vector<graph::FixedPointScale> scales, schema::Activation activation);

// Applies an activation to values that are already in the range of an int8.
graph::NodeId ClampToInt8(Operation& op, graph::NodeId value, schema::Activation activation);

// SAME padding gives length / stride positions, rounded up, and puts the odd entry of padding at the end.
graph::WindowAxis Padded(graph::WindowAxis axis, schema::Padding padding, int64_t length);

}  // namespace vtpu::tflite
