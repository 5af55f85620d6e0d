// The graph behind `vtpu matmul`.
#pragma once

#include <span>
#include <vector>

#include "sw/graph/graph.h"

namespace vtpu {

// The output "c" is the input "a" times the constant `b`. 8-bit integers give int32. Floats give float32, at
// the compiler's precision. Throws InputError unless the operands are matrices that fit together.
graph::Graph MatMulGraph(const TensorType& a, const Tensor& b);

// One product on a pod. The longer axis of the result is cut along x, and the contraction along y. The chips
// along y then add up their sums, and each keeps a part.
class ShardedMatMul {
 public:
  ShardedMatMul(Tensor a, Tensor b, const isa::PodShape& pod);

  const TensorType& type() const { return type_; }  // Of the whole product.
  graph::Graph GraphOf(int chip) const;
  Tensor InputOf(int chip) const;
  // Takes each chip's outputs.
  Tensor Join(std::span<const std::vector<Tensor>> outputs) const;

 private:
  struct Span {
    int64_t first;
    int64_t count;
  };
  struct Shard {
    Span rows, depth, columns;
  };

  Shard ShardOf(int chip) const;
  static Tensor Block(const Tensor& matrix, Span rows, Span columns);

  Tensor a_, b_;
  isa::PodShape pod_;
  TensorType type_;
};

}  // namespace vtpu
