// Any chain of elementwise operations on one 8-bit tensor is a table of 256 entries. That makes a quantized
// swish one look-up, and lets a chip without floating point run floats that begin and end as bytes.
#pragma once

#include <optional>

#include "sw/ops/value.h"

namespace vtpu::ops {

// The same elements as x by one look-up, or the 8-bit tensor itself if the chain changes nothing. None unless
// x has at most 32 bits, and is made only of that tensor and of single numbers.
std::optional<Value> AsTable(Value x);

}  // namespace vtpu::ops
