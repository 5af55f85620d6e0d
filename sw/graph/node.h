// The primitives that every model is lowered to. Like the chip's instructions, they are loop nests with
// affine addresses. Below, i runs over the result's elements and r over the reduction loops.
#pragma once

#include <cstddef>
#include <cstdint>
#include <variant>
#include <vector>

#include "sw/graph/access.h"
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

enum class ReduceOp : uint8_t { kSum, kMax, kMin };

// out[i] = op over r of in[access(i, r)]: plain and windowed reductions. A sum is an int32 that wraps, or
// a float32; a maximum or minimum has the operand's type.
struct Reduce {
  ReduceOp op = ReduceOp::kSum;
  Shape reduction;  // The counts of the loops r.
  Access access;
};

// out[i] = sum over r of (a[access_a(i, r)] - zero_a) * (b[access_b(i, r)] - zero_b): every kind of
// convolution and matrix product. 8-bit operands, of either signedness, give an int32 that wraps; bf16
// operands give a float32 and have no zero point. The fill of each access is its zero point, so padding
// adds nothing. By convention, b is the weights.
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

// To the node's type. Between integers it keeps the low bits; to a float it rounds to nearest even; from a
// float to an integer it rounds toward zero and saturates, and NaN gives 0; to bool it is `!= 0`.
struct Convert {};

// Operands are named a, b and c. Integer arithmetic wraps, and a shift uses the low five bits of its count.
enum class ElementwiseOp : uint8_t {
  // On int32 or float32:
  kAdd,
  kSub,
  kMul,
  kMin,  // A NaN operand gives NaN, for kMax too.
  kMax,
  kEqual,  // Comparisons give an int32 0 or 1.
  kLess,
  kLessEqual,
  kSelect,  // a != 0 ? b : c, where a is always an int32.
  // On int32 only:
  kAnd,
  kOr,
  kXor,
  kShiftLeft,
  kShiftRightArithmetic,
  kShiftRightLogical,
  kCountLeadingZeros,
  kRoundingShiftRight,  // a / 2^b, with ties away from zero.
  kRescale,             // a * (b / 2^31) * 2^c for c in [-31, 31], rounded twice: see fixed_point.h.
};

// out[i] = op(a[i], ...), over operands of the node's own shape. A broadcast is a View.
struct Elementwise {
  ElementwiseOp op = ElementwiseOp::kAdd;
};

using Op = std::variant<Input, Constant, Reshape, View, Reduce, Contract, Lookup, Convert, Elementwise>;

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

// The counts of all the node's loops: its result's axes, then its reduction loops if it has any.
Shape Loops(const Node& node);

// The multiply-accumulates of a Contract, padded positions included. Other nodes have none.
int64_t Macs(const Node& node);

}  // namespace vtpu::graph
