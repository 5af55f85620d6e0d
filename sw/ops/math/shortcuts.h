// Exporters write a normalization, an attention or a GELU as several operators. Where one routine reads
// another's result, the two can often be done in fewer steps. Private to sw/ops.
#pragma once

#include <optional>

#include "sw/ops/value.h"

namespace vtpu::ops {

// Returns `result`, and remembers where it came from.
Value Noted(graph::Relation relation, Value origin, Value result);
std::optional<Value> OriginOf(graph::Relation relation, Value result);

// x, with a product by the reciprocal for each quotient by a constant among its terms. That is for the
// argument of a function that does not show whether a quotient was exact.
Value WithRoughQuotients(Value x);

// If a quotient divides many numbers by the root of something plus an epsilon, as a normalization does: that
// sum. Any other root can be a length, and a vector over its length must not exceed one.
std::optional<Value> VarianceUnder(Value dividend, Value divisor);

// 1 + erf(x). Like the sum as written, its error is small beside one, and not beside the result.
Value OnePlusErf(Value x);

}  // namespace vtpu::ops
