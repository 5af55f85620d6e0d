// The table of operators. Each file of operators/ gives the rules of one family.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sw/import/onnx/operation.h"

namespace vtpu::onnx {

// What lets an operator stay on a quantized input's bytes.
enum class Kind : uint8_t {
  kOther,
  kMovement,  // Its results are elements of input 0, or positions in it.
};

using Lowering = std::function<Results(Operation&)>;

struct Rule {
  std::string_view type;
  int64_t since = 1;  // The first opset whose definition it follows.
  Lowering lower;
  Kind kind = Kind::kOther;
};

using Rules = std::vector<Rule>;

Rules ActivationRules();
Rules ArithmeticRules();
Rules AttentionRules();
Rules ConstantRules();
Rules ControlRules();
Rules ConvolutionRules();
Rules IndexingRules();
Rules LossRules();
Rules NormalizationRules();
Rules PoolingRules();
Rules ProductRules();
Rules QuantizationRules();
Rules RecurrentRules();
Rules ReductionRules();
Rules ResizeRules();
Rules SamplingRules();
Rules SequenceRules();
Rules ShapeRules();

// Null for an operator that is not supported.
const Rule* FindRule(std::string_view type);

// What the node's type and opset alone tell.
std::optional<std::string> WhyUnsupported(const Node& node);

}  // namespace vtpu::onnx
