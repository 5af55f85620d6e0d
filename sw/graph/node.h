// The primitives that every model is lowered to. Like the chip's instructions, they are loop nests with
// affine addresses. Below, i runs over the result's elements and r over the reduction loops.
//
// Arithmetic is done in the lane types: int32, uint32, int64, uint64 and float32. Float16 and float64 are
// only moved and converted, and float64 only in constants.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <variant>
#include <vector>

#include "sw/graph/access.h"
#include "sw/isa/pod_shape.h"
#include "sw/tensor/tensor.h"

namespace vtpu::graph {

using NodeId = size_t;   // Position in Graph::nodes().
using LayerId = size_t;  // Position in Graph::layers().

// Given by the caller for each run.
struct Input {};

struct Constant {
  Tensor value;
};

// The operand's elements, in the same order, under the node's shape.
struct Reshape {};

// out[i] = in[access(i)]: broadcast, slice, pad, reverse and transpose.
struct View {
  Access access;
};

// The operands, of one type, one after another along an axis.
struct Concat {
  size_t axis = 0;
};

// out[i, j] = table[indices[i], j], for the operands table [rows, width] and indices, an int32 [n]. Indices
// are clamped to the rows.
struct Gather {};

enum class ScatterOp : uint8_t { kReplace, kAdd, kMul, kMin, kMax };

// The table, after table[indices[i], j] = op(table[indices[i], j], updates[i, j]) for each i in order. The
// operands are table [rows, width], indices, an int32 [n], and updates [n, width]. An index out of range
// changes nothing. All but kReplace need a lane type.
struct Scatter {
  ScatterOp op = ScatterOp::kReplace;
};

enum class ReduceOp : uint8_t { kSum, kMax, kMin, kProduct };

// out[i] = op over r of in[access(i, r)]: plain and windowed reductions. The result has the operand's type,
// but a sum or product of narrower elements is an int32 or a float32. Integers wrap.
struct Reduce {
  ReduceOp op = ReduceOp::kSum;
  Shape reduction;  // The counts of the loops r.
  Access access;
};

// out[i] = sum over r of (a[access_a(i, r)] - zero_a) * (b[access_b(i, r)] - zero_b): every kind of
// convolution and matrix product. 8-bit operands, of either signedness, give an int32 that wraps; two bf16
// or two float32 operands give a float32 and have no zero point. The compiler's precision decides how many
// bits of a float32 count. The fill of each access is its zero point, so padding adds nothing. By
// convention, b is the weights.
struct Contract {
  Shape reduction;
  Access access_a;
  Access access_b;
  int32_t zero_a = 0;
  int32_t zero_b = 0;
};

// out[i] = table[low byte of in[i]], or zero past the table's end. The operand is of any integer type.
struct Lookup {
  static constexpr int64_t kMaxEntries = 256;

  Tensor table;  // One axis, of int32 or float32.
};

enum class Rounding : uint8_t { kTowardZero, kNearestEven };

// To the node's type. Between integers it keeps the low bits; to a float it rounds to nearest even (by way of
// float32, to a narrower one); from a float to an integer it rounds as told and saturates, and NaN gives 0;
// to bool it is `!= 0`.
struct Convert {
  Rounding rounding = Rounding::kTowardZero;
};

// The operand's bits as elements of another type of the same size, other than bool.
struct Bitcast {};

// Operands are named a, b and c. Integer arithmetic wraps, order follows the type's signedness, and a shift's
// count is taken modulo the type's bits. Floats are the chip's: subnormals are zero, and there is one NaN.
enum class ElementwiseOp : uint8_t {
  // On any lane type:
  kAdd,
  kSub,
  kMul,
  kMin,  // A NaN operand gives NaN, for kMax too.
  kMax,
  kEqual,  // Comparisons give an int32 0 or 1.
  kLess,
  kLessEqual,
  kSelect,  // a != 0 ? b : c, where a is always an int32.
  kFma,     // a * b + c, rounded once.
  // On integers:
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRightArithmetic,
  kShiftRightLogical,
  kCountLeadingZeros,
  // On int32:
  kRoundingShiftRight,  // a / 2^b, with ties away from zero.
  kRescale,             // a * (b / 2^31) * 2^c for c in [-31, 31], rounded twice: see fixed_point.h.
};

// out[i] = op(a[i], ...), over operands of the node's own shape. A broadcast is a View.
struct Elementwise {
  ElementwiseOp op = ElementwiseOp::kAdd;
};

// Below, m is the chip's own member of the group, and in@k is member k's operand.
enum class CollectiveOp : uint8_t {
  kAllReduce,      // out[i] = reduce over k of in@k[i].
  kReduceScatter,  // out[i] = reduce over k of in@k[m, i].
  kAllGather,      // out[k, i] = in@k[i].
  kAllToAll,       // out[k, i] = in@k[m, i].
  kPermute,        // out[i] = in@sources[m][i], or zero bits where that is negative.
};

inline constexpr std::array<std::string_view, 5> kCollectiveNames = {"all-reduce", "reduce-scatter",
                                                                     "all-gather", "all-to-all", "permute"};

constexpr std::string_view Name(CollectiveOp op) { return kCollectiveNames.at(static_cast<size_t>(op)); }

// Every chip of a pod runs the graph, and here they exchange values. Reductions take int32 or float32, in an
// order that depends only on the shapes and the chip, and an all-reduce gives every member the same bits.
struct Collective {
  CollectiveOp op = CollectiveOp::kAllReduce;
  isa::ChipGroup group;
  ReduceOp reduce = ReduceOp::kSum;
  std::vector<int> sources;

  bool reduces() const { return op == CollectiveOp::kAllReduce || op == CollectiveOp::kReduceScatter; }
};

using Op = std::variant<Input, Constant, Reshape, View, Concat, Gather, Scatter, Reduce, Contract, Lookup,
                        Convert, Bitcast, Elementwise, Collective>;

struct Node {
  Op op;
  std::vector<NodeId> operands;  // All earlier than this node.
  TensorType type;               // Of the result.
  LayerId layer = 0;

  // The operation if it is a T, and null otherwise.
  template <typename T>
  const T* As() const {
    return std::get_if<T>(&op);
  }
};

constexpr bool IsLaneType(DType dtype) { return SizeOf(dtype) >= 4 && dtype != DType::kFloat64; }

constexpr bool IsComparison(ElementwiseOp op) {
  return op == ElementwiseOp::kEqual || op == ElementwiseOp::kLess || op == ElementwiseOp::kLessEqual;
}

// What combines two elements. Not for kReplace.
ElementwiseOp Combiner(ScatterOp op);
ElementwiseOp Combiner(ReduceOp op);

// The value that changes no result of the reduction, as an Access's fill.
double Identity(ReduceOp op, DType dtype);

// The counts of all the node's loops: its result's axes, then its reduction loops if it has any.
Shape Loops(const Node& node);

// The multiply-accumulates of a Contract, padded positions included. Other nodes have none.
int64_t Macs(const Node& node);

}  // namespace vtpu::graph
