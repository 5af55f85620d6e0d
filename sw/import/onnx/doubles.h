// Arithmetic on float64 constants, which exporters write where Python divides sizes. The graph has only the
// chip's arithmetic, so this is computed as it is imported.
#pragma once

#include <optional>
#include <string_view>

#include "sw/import/onnx/operation.h"

namespace vtpu::onnx {

// None unless input 0 is a float64, and the operator is one of those that size arithmetic uses.
std::optional<Value> FoldDoubles(std::string_view type, Operation& op);

}  // namespace vtpu::onnx
