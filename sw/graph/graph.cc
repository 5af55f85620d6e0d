#include "sw/graph/graph.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "sw/support/error.h"

namespace vtpu::graph {
namespace {

bool IsByte(DType dtype) { return dtype == DType::kInt8 || dtype == DType::kUint8; }
bool IsLane(DType dtype) { return dtype == DType::kInt32 || dtype == DType::kFloat32; }

bool Holds(DType dtype, double value) {
  return VisitDType(dtype, [value]<typename T>(T) {
    if constexpr (std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      return value == std::trunc(value) && value >= Limits::min() && value <= Limits::max();
    } else {
      return true;
    }
  });
}

void CheckAccess(std::string_view name, const Access& access, size_t num_loops, const TensorType& operand) {
  if (access.axes.size() != operand.shape.size()) {
    throw InputError("{}: {} indices cannot address {}", name, access.axes.size(), ToString(operand));
  }
  for (const AffineIndex& index : access.axes) {
    if (index.coefficients.size() != num_loops) {
      throw InputError("{}: an index has {} coefficients for {} loops", name, index.coefficients.size(),
                       num_loops);
    }
  }
  if (!Holds(operand.dtype, access.fill)) {
    throw InputError("{}: the fill or zero point {} is not a value of {}", name, access.fill,
                     ToString(operand.dtype));
  }
}

size_t Arity(ElementwiseOp op) {
  if (op == ElementwiseOp::kCountLeadingZeros) return 1;
  return op == ElementwiseOp::kSelect || op == ElementwiseOp::kRescale ? 3 : 2;
}

bool TakesFloats(ElementwiseOp op) { return op <= ElementwiseOp::kSelect; }

bool IsComparison(ElementwiseOp op) {
  return op == ElementwiseOp::kEqual || op == ElementwiseOp::kLess || op == ElementwiseOp::kLessEqual;
}

}  // namespace

int64_t Graph::Macs() const {
  int64_t macs = 0;
  for (const Node& each : nodes_) macs += graph::Macs(each);
  return macs;
}

int64_t Graph::Macs(LayerId layer) const {
  int64_t macs = 0;
  for (const Node& each : nodes_) macs += each.layer == layer ? graph::Macs(each) : 0;
  return macs;
}

void Graph::BeginLayer(std::string name, std::string operator_type) {
  layers_.push_back({std::move(name), std::move(operator_type)});
}

NodeId Graph::AddInput(std::string name, TensorType type, std::optional<Quantization> quantization) {
  const NodeId id = Append(Input{}, {}, std::move(type));
  NameTensor(name, id, quantization);
  inputs_.push_back({std::move(name), id, quantization});
  return id;
}

void Graph::AddOutput(std::string name, NodeId value, std::optional<Quantization> quantization) {
  if (value >= nodes_.size())
    throw InputError("the output '{}' is node {}, which does not exist", name, value);
  outputs_.push_back({std::move(name), value, quantization});
}

void Graph::NameTensor(std::string name, NodeId value, std::optional<Quantization> quantization) {
  tensors_.push_back({{std::move(name), value, quantization}, layers_.size() - 1});
}

Graph Graph::WithTensorsAsOutputs() const {
  Graph graph = *this;
  graph.outputs_.clear();
  for (const NamedTensor& tensor : tensors_) {
    graph.AddOutput(std::to_string(graph.outputs_.size()), tensor.node, tensor.quantization);
  }
  return graph;
}

NodeId Graph::AddConstant(Tensor value) {
  TensorType value_type = value.type();
  return Append(Constant{std::move(value)}, {}, std::move(value_type));
}

NodeId Graph::AddReshape(NodeId in, Shape shape) {
  const TensorType& from = type(in);
  if (shape == from.shape) return in;
  if (NumElements(shape) != from.num_elements()) {
    throw InputError("Reshape: {} cannot become {}", ToString(from), ToString(shape));
  }
  return Append(Reshape{}, {in}, {from.dtype, std::move(shape)});
}

NodeId Graph::AddView(NodeId in, Shape shape, Access access) {
  CheckAccess("View", access, shape.size(), type(in));
  return Append(View{std::move(access)}, {in}, {type(in).dtype, std::move(shape)});
}

NodeId Graph::AddReduce(NodeId in, Shape shape, Reduce reduce) {
  CheckAccess("Reduce", reduce.access, shape.size() + reduce.reduction.size(), type(in));
  DType dtype = type(in).dtype;
  if (reduce.op == ReduceOp::kSum) {
    dtype = IsFloat(dtype) ? DType::kFloat32 : DType::kInt32;
  } else if (NumElements(reduce.reduction) == 0) {
    throw InputError("Reduce: the empty window {} has no maximum or minimum", ToString(reduce.reduction));
  }
  return Append(std::move(reduce), {in}, {dtype, std::move(shape)});
}

NodeId Graph::AddContract(NodeId a, NodeId b, Shape shape, Contract contract) {
  const bool integer = IsByte(type(a).dtype) && IsByte(type(b).dtype);
  if (!integer && (type(a).dtype != DType::kBf16 || type(b).dtype != DType::kBf16)) {
    throw InputError("Contract: needs two 8-bit or two bf16 operands, got {} and {}", ToString(type(a)),
                     ToString(type(b)));
  }
  if (!integer && (contract.zero_a != 0 || contract.zero_b != 0)) {
    throw InputError("Contract: bf16 operands have no zero point");
  }
  contract.access_a.fill = contract.zero_a;
  contract.access_b.fill = contract.zero_b;
  const size_t num_loops = shape.size() + contract.reduction.size();
  CheckAccess("Contract", contract.access_a, num_loops, type(a));
  CheckAccess("Contract", contract.access_b, num_loops, type(b));
  return Append(std::move(contract), {a, b}, {integer ? DType::kInt32 : DType::kFloat32, std::move(shape)});
}

NodeId Graph::AddLookup(NodeId in, Tensor table) {
  const DType dtype = table.dtype();
  if (!IsLane(dtype) || table.shape().size() != 1 || table.shape()[0] > Lookup::kMaxEntries) {
    throw InputError("Lookup: a table is up to {} int32 or float32 entries, got {}", Lookup::kMaxEntries,
                     ToString(table.type()));
  }
  if (IsFloat(type(in).dtype)) throw InputError("Lookup: {} cannot index a table", ToString(type(in)));
  return Append(Lookup{std::move(table)}, {in}, {dtype, type(in).shape});
}

NodeId Graph::AddConvert(NodeId in, DType dtype) {
  return dtype == type(in).dtype ? in : Append(Convert{}, {in}, {dtype, type(in).shape});
}

NodeId Graph::AddElementwise(ElementwiseOp op, std::vector<NodeId> operands) {
  if (operands.size() != Arity(op)) {
    throw InputError("Elementwise: expected {} operands, got {}", Arity(op), operands.size());
  }
  const TensorType& last = type(operands.back());
  const DType dtype = TakesFloats(op) && IsFloat(last.dtype) ? DType::kFloat32 : DType::kInt32;
  for (size_t i = 0; i < operands.size(); ++i) {
    const bool is_condition = op == ElementwiseOp::kSelect && i == 0;
    const TensorType expected{is_condition ? DType::kInt32 : dtype, last.shape};
    if (type(operands[i]) != expected) {
      throw InputError("Elementwise: operand {} must be {}, got {}", i, ToString(expected),
                       ToString(type(operands[i])));
    }
  }
  return Append(Elementwise{op}, std::move(operands), {IsComparison(op) ? DType::kInt32 : dtype, last.shape});
}

NodeId Graph::Append(Op op, std::vector<NodeId> operands, TensorType type) {
  Node added{std::move(op), std::move(operands), std::move(type), layers_.size() - 1};
  NumElements(Loops(added));  // Refuses negative counts, and loops too long to count.
  nodes_.push_back(std::move(added));
  return nodes_.size() - 1;
}

}  // namespace vtpu::graph
