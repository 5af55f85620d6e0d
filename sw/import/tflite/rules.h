// The operators that vtpu runs. Each family's file lists its own.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <vector>

#include "sw/import/tflite/operation.h"

namespace vtpu::tflite {

using Code = schema::BuiltinOperator;

// Sets of element types.
using Kinds = unsigned;
constexpr Kinds kFloat = 1;      // FLOAT32
constexpr Kinds kQuantized = 2;  // INT8 and UINT8
constexpr Kinds kInteger = 4;    // INT32 and INT64
constexpr Kinds kLogical = 8;    // BOOL
constexpr Kinds kOtherKind = 16;
constexpr Kinds kNumber = kFloat | kQuantized | kInteger;
constexpr Kinds kAnyKind = kNumber | kLogical | kOtherKind;

Kinds KindOf(schema::TensorType type);

constexpr size_t kAnyNumber = std::numeric_limits<size_t>::max();

struct Rule {
  Code code;
  Kinds kinds;    // That its data may have.
  size_t inputs;  // At most.
  std::function<Results(const Operation&)> lower;
  size_t data = 0;  // The input that is its data.
};

using Rules = std::vector<Rule>;

Rules ArithmeticRules();
Rules ConversionRules();
Rules FunctionRules();
Rules IndexingRules();
Rules LayoutRules();
Rules PoolingRules();
Rules ProductRules();
Rules ReductionRules();
Rules ResizeRules();
Rules SoftmaxRules();

// Null if the operator is not supported.
const Rule* FindRule(Code code);

}  // namespace vtpu::tflite
