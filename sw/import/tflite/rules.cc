#include "sw/import/tflite/rules.h"

#include <map>

namespace vtpu::tflite {

Kinds KindOf(schema::TensorType type) {
  using enum schema::TensorType;
  if (type == FLOAT32) return kFloat;
  if (type == INT8 || type == UINT8) return kQuantized;
  if (type == INT32 || type == INT64) return kInteger;
  return type == BOOL ? kLogical : kOtherKind;
}

const Rule* FindRule(Code code) {
  static const std::map<Code, Rule> kRules = [] {
    std::map<Code, Rule> rules;
    for (const auto family : {ArithmeticRules, ConversionRules, FunctionRules, IndexingRules, LayoutRules,
                              PoolingRules, ProductRules, ReductionRules, ResizeRules, SoftmaxRules}) {
      for (const Rule& rule : family()) rules.emplace(rule.code, rule);
    }
    return rules;
  }();
  const auto rule = kRules.find(code);
  return rule == kRules.end() ? nullptr : &rule->second;
}

}  // namespace vtpu::tflite
