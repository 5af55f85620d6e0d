// The reference kernels' fixed-point softmax, over the last axis.
#pragma once

#include "sw/import/tflite/operation.h"

namespace vtpu::tflite {

graph::NodeId LowerSoftmax(Operation& op);

}  // namespace vtpu::tflite
