// The operators that vtpu runs. To add one, write its lowering and give it a rule in operators.cc.
#pragma once

#include <vector>

#include "sw/import/tflite/operation.h"

namespace vtpu::tflite {

struct OperatorRule {
  schema::BuiltinOperator code;
  std::vector<schema::TensorType> input_types;  // The one output is always INT8.
  graph::NodeId (*lower)(Operation&);           // Returns the node of the output.
};

// Null if the operator is not supported.
const OperatorRule* FindRule(schema::BuiltinOperator code);

}  // namespace vtpu::tflite
