#include "sw/graph/evaluate.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <optional>
#include <stdexcept>
#include <utility>

#include "sw/graph/fixed_point.h"
#include "sw/graph/row_reader.h"
#include "sw/support/error.h"

namespace vtpu::graph {
namespace {

// Arithmetic is done on one of two wide types: int64_t, which holds every integer element, or float.
template <typename To, typename From>
To Cast(From value) {
  if constexpr (std::is_same_v<From, Bf16>) {
    return Cast<To>(ToFloat(value));
  } else if constexpr (std::is_same_v<To, Bf16>) {
    return ToBf16(Cast<float>(value));
  } else if constexpr (std::is_same_v<From, float> && std::is_integral_v<To> && !std::is_same_v<To, bool>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(value)) return 0;
    if (value >= static_cast<float>(Limits::max())) return Limits::max();
    return value <= static_cast<float>(Limits::min()) ? Limits::min() : static_cast<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

template <typename Wide>
std::vector<Wide> Widen(const Tensor& tensor) {
  std::vector<Wide> wide(tensor.type().num_elements());
  VisitDType(tensor.dtype(),
             [&]<typename T>(T) { std::ranges::transform(tensor.values<T>(), wide.begin(), Cast<Wide, T>); });
  return wide;
}

template <typename Wide>
Tensor Narrow(const std::vector<Wide>& wide, const TensorType& type) {
  std::vector<std::byte> bytes(type.num_bytes());
  VisitDType(type.dtype, [&]<typename T>(T) {
    std::ranges::transform(wide, reinterpret_cast<T*>(bytes.data()), Cast<T, Wide>);
  });
  return {type, std::move(bytes)};
}

// A NaN on either side wins.
template <typename Wide>
Wide Min(Wide a, Wide b) {
  return std::isnan(a) || a < b ? a : b;
}

template <typename Wide>
Wide Max(Wide a, Wide b) {
  return std::isnan(a) || a > b ? a : b;
}

int32_t IntegerOnlyResult(ElementwiseOp op, int32_t a, int32_t b, int32_t c) {
  using enum ElementwiseOp;
  const int count = b & 31;
  switch (op) {
    case kAnd:
      return a & b;
    case kOr:
      return a | b;
    case kXor:
      return a ^ b;
    case kShiftLeft:
      return a << count;
    case kShiftRightArithmetic:
      return a >> count;
    case kShiftRightLogical:
      return static_cast<int32_t>(static_cast<uint32_t>(a) >> count);
    case kCountLeadingZeros:
      return std::countl_zero(static_cast<uint32_t>(a));
    case kRoundingShiftRight:
      return RoundingShiftRight(a, count);
    case kRescale:
      return Rescale(a, b, c);
    default:
      throw std::logic_error("not an integer-only operation");
  }
}

template <typename Wide>
Wide ElementwiseResult(ElementwiseOp op, Wide a, Wide b, Wide c) {
  using enum ElementwiseOp;
  switch (op) {
    case kAdd:
      return a + b;
    case kSub:
      return a - b;
    case kMul:
      return a * b;
    case kMin:
      return Min(a, b);
    case kMax:
      return Max(a, b);
    case kEqual:
      return a == b;
    case kLess:
      return a < b;
    case kLessEqual:
      return a <= b;
    case kSelect:
      return a != 0 ? b : c;
    default:
      return IntegerOnlyResult(op, a, b, c);
  }
}

// Computes one node from the values of its operands.
template <typename Wide>
class NodeEvaluator {
 public:
  NodeEvaluator(const Node& node, std::span<const Tensor> operands)
      : node_(node), operands_(operands), result_(node.type.num_elements()) {}

  Tensor Run() {
    if (const auto* view = node_.As<View>()) Compute(*view);
    if (const auto* reduce = node_.As<Reduce>()) Compute(*reduce);
    if (const auto* contract = node_.As<Contract>()) Compute(*contract);
    if (const auto* lookup = node_.As<Lookup>()) Compute(*lookup);
    if (const auto* elementwise = node_.As<Elementwise>()) Compute(*elementwise);
    if (node_.As<Convert>() != nullptr) result_ = Widen<Wide>(operands_[0]);
    return Narrow(result_, node_.type);
  }

 private:
  // With no inner loops, a row is a single element.
  RowReader<Wide> Read(size_t operand, const Access& access, const Shape& inner_loops) const {
    Shape loops = Loops(node_);
    if (inner_loops.empty()) loops.push_back(1);
    return {Widen<Wide>(operands_[operand]), operands_[operand].shape(), access, std::move(loops)};
  }

  void Compute(const View& view) {
    RowReader<Wide> in = Read(0, view.access, node_.type.shape);
    for (auto out = result_.begin(); out != result_.end();) out = std::ranges::copy(in.Next(), out).out;
  }

  void Compute(const Reduce& reduce) {
    RowReader<Wide> in = Read(0, reduce.access, reduce.reduction);
    const int64_t terms = NumElements(reduce.reduction);
    const auto combine = reduce.op == ReduceOp::kMax ? Max<Wide> : Min<Wide>;
    for (Wide& out : result_) {
      for (int64_t term = 0; term < terms;) {
        for (const Wide value : in.Next()) {
          if (term++ == 0) {
            out = value;
          } else {
            out = reduce.op == ReduceOp::kSum ? out + value : combine(out, value);
          }
        }
      }
    }
  }

  void Compute(const Contract& contract) {
    RowReader<Wide> a = Read(0, contract.access_a, contract.reduction);
    RowReader<Wide> b = Read(1, contract.access_b, contract.reduction);
    const int64_t terms = NumElements(contract.reduction);
    const Wide zero_a = contract.zero_a;
    const Wide zero_b = contract.zero_b;
    for (Wide& out : result_) {
      Wide sum = 0;
      for (int64_t term = 0; term < terms;) {
        const std::span<const Wide> row_a = a.Next();
        const std::span<const Wide> row_b = b.Next();
        for (size_t i = 0; i < row_a.size(); ++i) sum += (row_a[i] - zero_a) * (row_b[i] - zero_b);
        term += std::ssize(row_a);
      }
      out = sum;
    }
  }

  void Compute(const Lookup& lookup) {
    std::vector<Wide> table = Widen<Wide>(lookup.table);
    table.resize(Lookup::kMaxEntries);
    std::ranges::transform(Widen<int64_t>(operands_[0]), result_.begin(),
                           [&](int64_t index) { return table[static_cast<uint8_t>(index)]; });
  }

  void Compute(const Elementwise& elementwise) {
    std::vector<std::vector<Wide>> in;
    for (const Tensor& operand : operands_) in.push_back(Widen<Wide>(operand));
    in.resize(3, result_);
    for (size_t i = 0; i < result_.size(); ++i) {
      result_[i] = ElementwiseResult(elementwise.op, in[0][i], in[1][i], in[2][i]);
    }
  }

  const Node& node_;
  std::span<const Tensor> operands_;
  std::vector<Wide> result_;
};

Tensor InputValue(const Graph& graph, NodeId id, std::span<const Tensor> inputs) {
  if (inputs.size() != graph.inputs().size()) {
    throw InputError("the graph takes {} inputs, got {}", graph.inputs().size(), inputs.size());
  }
  const auto port = std::ranges::find(graph.inputs(), id, &Port::node);
  const Tensor& value = inputs[port - graph.inputs().begin()];
  if (value.type() != graph.type(id)) {
    throw InputError("the input '{}' must be {}, got {}", port->name, ToString(graph.type(id)),
                     ToString(value.type()));
  }
  return value;
}

Tensor NodeValue(const Node& node, std::span<const Tensor> operands) {
  if (const auto* constant = node.As<Constant>()) return constant->value;
  if (node.As<Reshape>() != nullptr) return operands[0].Reshaped(node.type.shape);
  // The last operand has the type that the node computes in, except for a Lookup, whose table has it.
  const DType dtype = node.As<Lookup>() != nullptr ? node.type.dtype : operands.back().dtype();
  return IsFloat(dtype) ? NodeEvaluator<float>(node, operands).Run()
                        : NodeEvaluator<int64_t>(node, operands).Run();
}

std::vector<Tensor> EvaluateNodes(const Graph& graph, std::span<const NodeId> wanted,
                                  std::span<const Tensor> inputs) {
  // Counting the uses that remain skips the nodes that nothing needs, and frees each value after its last.
  std::vector<size_t> uses(graph.nodes().size());
  for (const NodeId id : wanted) ++uses.at(id);
  for (NodeId id = uses.size(); id-- > 0;) {
    if (uses[id] == 0) continue;
    for (const NodeId operand : graph.node(id).operands) ++uses[operand];
  }

  std::vector<std::optional<Tensor>> values(uses.size());
  const auto take = [&](std::span<const NodeId> ids) {
    std::vector<Tensor> taken;
    for (const NodeId id : ids) {
      taken.push_back(*values[id]);
      if (--uses[id] == 0) values[id].reset();
    }
    return taken;
  };
  for (NodeId id = 0; id < uses.size(); ++id) {
    if (uses[id] == 0) continue;
    const Node& node = graph.node(id);
    values[id] =
        node.As<Input>() != nullptr ? InputValue(graph, id, inputs) : NodeValue(node, take(node.operands));
  }
  return take(wanted);
}

}  // namespace

std::vector<Tensor> Evaluate(const Graph& graph, std::span<const Tensor> inputs) {
  std::vector<NodeId> outputs(graph.outputs().size());
  std::ranges::transform(graph.outputs(), outputs.begin(), &Port::node);
  return EvaluateNodes(graph, outputs, inputs);
}

Tensor EvaluateNode(const Graph& graph, NodeId id, std::span<const Tensor> inputs) {
  return EvaluateNodes(graph, {&id, 1}, inputs).front();
}

}  // namespace vtpu::graph
