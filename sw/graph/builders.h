// The operations that models share, written in the graph's primitives. Images are [batch, row, column,
// channel]. Like Graph's own functions, these throw InputError for shapes or types that do not fit.
#pragma once

#include <cstdint>
#include <vector>

#include "sw/graph/fixed_point.h"
#include "sw/graph/graph.h"

namespace vtpu::graph {

// A View that repeats `in` by NumPy's rules, or `in` itself if it has the shape.
NodeId Broadcast(Graph& graph, NodeId in, const Shape& shape);

// An Elementwise node whose operands are first broadcast to their common shape.
NodeId Apply(Graph& graph, ElementwiseOp op, std::vector<NodeId> operands);

// An int32 Constant with no axes.
NodeId Int32(Graph& graph, int32_t value);

// Reduces the last axis to a size of one.
NodeId ReduceLastAxis(Graph& graph, ReduceOp op, NodeId in);

// How a window slides along one axis of an image.
struct WindowAxis {
  int64_t size = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;

  // From the first tap to the last, inclusive.
  int64_t Extent() const { return ((size - 1) * dilation) + 1; }
  // How many places the window takes along an axis of `length` entries.
  int64_t Positions(int64_t length) const;
};

struct Window {
  WindowAxis rows;
  WindowAxis columns;
};

// A Reduce with the loops [batch, row, column, channel | tap row, tap column]. Padding reads as a value that
// cannot change the result.
NodeId Pool2d(Graph& graph, ReduceOp op, NodeId image, const Window& window);

// An operand of a product.
struct Factor {
  NodeId node = 0;
  int32_t zero_point = 0;
};

// The filter is [out channel, tap row, tap column, in channel], and the loops are [batch, row, column, out
// channel | tap row, tap column, in channel]. A filter with fewer in channels than the image makes groups:
// the out channel loop is then two, [group, channel of the group], and a Reshape joins them.
NodeId Conv2d(Graph& graph, Factor image, Factor filter, const Window& window);

// The filter is [tap row, tap column, channel x multiplier], and the loops are [batch, row, column, channel |
// tap row, tap column]. A multiplier above one is a loop after the channel's, and a Reshape joins the two.
NodeId DepthwiseConv2d(Graph& graph, Factor image, Factor filter, const Window& window);

enum class MatrixLayout : uint8_t { kPlain, kTransposed };

// [batch..., m, k] times [k, n], or [n, k] if transposed, with the loops [batch..., m, n | k]. b may have the
// batch axes of a too.
NodeId MatMul(Graph& graph, Factor a, Factor b, MatrixLayout b_layout = MatrixLayout::kPlain);

struct Requantization {
  std::vector<FixedPointScale> scales;  // One, or one for each entry of the last axis.
  int32_t zero_point = 0;
  int32_t min = -128;
  int32_t max = 127;
  DType dtype = DType::kInt8;
};

// Brings int32 sums back to a narrow type. It always makes this whole chain, with the running value as each
// step's first operand and a Broadcast as the others, so that the compiler has one pattern to match:
//   kAdd(bias) -> kRescale(multiplier, exponent) -> kAdd(zero point) -> kMax(min) -> kMin(max) -> Convert
NodeId Requantize(Graph& graph, NodeId sums, NodeId bias, const Requantization& requantization);

}  // namespace vtpu::graph
