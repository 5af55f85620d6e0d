#include "sw/compiler/matmul_graph.h"

#include <algorithm>
#include <utility>

#include "sw/ops/collective.h"
#include "sw/ops/elementwise.h"
#include "sw/ops/product.h"
#include "sw/ops/shape.h"
#include "sw/support/error.h"

namespace vtpu {
namespace {

void CheckFactors(const TensorType& a, const Tensor& b) {
  if (a.shape.size() != 2 || b.shape().size() != 2) {
    throw InputError("a product needs two matrices, got {} and {}", ToString(a), ToString(b.type()));
  }
  const auto is_byte = [](DType dtype) { return dtype == DType::kInt8 || dtype == DType::kUint8; };
  const bool floats = IsFloat(a.dtype) && IsFloat(b.dtype());
  if (!floats && !(is_byte(a.dtype) && is_byte(b.dtype()))) {
    throw InputError("a product needs two 8-bit integer or two float32 matrices, got {} and {}", ToString(a),
                     ToString(b.type()));
  }
}

ops::Value AddProduct(graph::Graph& graph, const TensorType& a, const Tensor& b) {
  const ops::Value rows(graph, graph.AddInput("a", a));
  graph.BeginLayer("product", "MATMUL");
  const auto factor = [&](ops::Value x) { return IsFloat(a.dtype) ? Cast(x, DType::kFloat32) : x; };
  return MatMul(factor(rows), factor(ops::Constant(graph, b)));
}

}  // namespace

graph::Graph MatMulGraph(const TensorType& a, const Tensor& b) {
  CheckFactors(a, b);
  graph::Graph graph;
  graph.AddOutput("c", AddProduct(graph, a, b).id());
  return graph;
}

ShardedMatMul::ShardedMatMul(Tensor a, Tensor b, const isa::PodShape& pod)
    : a_(std::move(a)), b_(std::move(b)), pod_(pod) {
  const graph::Graph whole = MatMulGraph(a_.type(), b_);
  type_ = whole.type(whole.outputs()[0].node);
  Validate(pod);
}

ShardedMatMul::Shard ShardedMatMul::ShardOf(int chip) const {
  const auto part = [&](int64_t size, isa::Axis axis) {
    const int64_t position = pod_.Position(chip, axis), first = size * position / pod_.Length(axis);
    return Span{first, (size * (position + 1) / pod_.Length(axis)) - first};
  };
  const int64_t rows = type_.shape[0], columns = type_.shape[1];
  const bool by_rows = rows >= columns;
  return {by_rows ? part(rows, isa::Axis::kX) : Span{0, rows}, part(a_.shape()[1], isa::Axis::kY),
          by_rows ? Span{0, columns} : part(columns, isa::Axis::kX)};
}

Tensor ShardedMatMul::Block(const Tensor& matrix, Span rows, Span columns) {
  const int64_t size = SizeOf(matrix.dtype());
  std::vector<std::byte> bytes;
  for (int64_t row = rows.first; row < rows.first + rows.count; ++row) {
    const auto run =
        matrix.bytes().subspan(((row * matrix.shape()[1]) + columns.first) * size, columns.count * size);
    bytes.insert(bytes.end(), run.begin(), run.end());
  }
  return {{matrix.dtype(), {rows.count, columns.count}}, std::move(bytes)};
}

Tensor ShardedMatMul::InputOf(int chip) const {
  const Shard shard = ShardOf(chip);
  return Block(a_, shard.rows, shard.depth);
}

graph::Graph ShardedMatMul::GraphOf(int chip) const {
  const auto [rows, depth, columns] = ShardOf(chip);
  graph::Graph graph;
  ops::Value sums = AddProduct(graph, {a_.dtype(), {rows.count, depth.count}}, Block(b_, depth, columns));
  if (pod_.y > 1) {
    graph.BeginLayer("sum", "REDUCE_SCATTER");
    sums = ReduceScatter(Reshape(sums, {sums.num_elements()}), {pod_, isa::Axis::kY}, 0);
  }
  graph.AddOutput("c", sums.id());
  return graph;
}

Tensor ShardedMatMul::Join(std::span<const std::vector<Tensor>> outputs) const {
  const int64_t size = SizeOf(type_.dtype);
  std::vector<std::byte> product(type_.num_bytes());
  for (int first = 0; first < pod_.chips(); first += pod_.y) {
    std::vector<std::byte> block;
    for (const std::vector<Tensor>& part : outputs.subspan(first, pod_.y))
      block.insert(block.end(), part[0].bytes().begin(), part[0].bytes().end());
    const auto [rows, depth, columns] = ShardOf(first);
    for (int64_t row = 0; row < rows.count; ++row) {
      std::copy_n(block.begin() + (row * columns.count * size), columns.count * size,
                  product.begin() + ((((rows.first + row) * type_.shape[1]) + columns.first) * size));
    }
  }
  return {type_, std::move(product)};
}

}  // namespace vtpu
