// Pooling works on the stored integers, so the output keeps the input's quantization.
#pragma once

#include "sw/import/tflite/operation.h"

namespace vtpu::tflite {

graph::NodeId LowerAveragePool2d(Operation& op);
graph::NodeId LowerMaxPool2d(Operation& op);

}  // namespace vtpu::tflite
