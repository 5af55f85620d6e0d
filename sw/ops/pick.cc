#include "sw/ops/pick.h"

#include <algorithm>
#include <utility>

#include "sw/ops/shape.h"
#include "sw/support/error.h"
#include "sw/support/limits.h"

namespace vtpu::ops {
namespace {

// Each costs a kernel, where a gather costs a copy for each index.
constexpr size_t kMaxStretches = 6;

// The indices first + i * outer_step + j * inner_step, for i < outer and j < inner.
struct Stretch {
  int64_t first = 0;
  int64_t outer = 1;
  int64_t inner = 1;
  int64_t outer_step = 0;
  int64_t inner_step = 0;

  int64_t length() const { return outer * inner; }
  int64_t operator[](int64_t i) const { return first + (i / inner * outer_step) + (i % inner * inner_step); }
};

// The longest stretch with rows of `inner` that the indices begin with. The first row must be evenly spaced.
Stretch WithRowsOf(int64_t inner, std::span<const int64_t> indices) {
  const int64_t count = std::ssize(indices);
  Stretch stretch = {.first = indices[0], .inner = inner};
  if (inner > 1) stretch.inner_step = indices[1] - indices[0];
  if (inner < count) stretch.outer_step = indices[inner] - indices[0];
  int64_t matched = inner;
  while (matched < count && indices[matched] == stretch[matched]) ++matched;
  stretch.outer = matched / inner;
  return stretch;
}

Stretch Longest(std::span<const int64_t> indices) {
  const Stretch line = WithRowsOf(1, indices);
  const Stretch grid = WithRowsOf(line.outer, indices);
  return grid.outer > 1 ? grid : line;
}

std::vector<Stretch> FindStretches(std::span<const int64_t> indices) {
  const auto reach_with_next = [&](const Stretch& stretch) {
    const std::span<const int64_t> rest = indices.subspan(stretch.length());
    return stretch.length() + (rest.empty() ? 0 : Longest(rest).length());
  };
  std::vector<Stretch> stretches;
  while (!indices.empty() && stretches.size() <= kMaxStretches) {
    // The longest can end in the middle of a row of the next, as where the first row is cut short.
    stretches.push_back(std::ranges::max({Longest(indices), WithRowsOf(1, indices)}, {}, reach_with_next));
    indices = indices.subspan(stretches.back().length());
  }
  return stretches;
}

}  // namespace

void RequireListable(int64_t entries) {
  if (entries > limits::kListedEntries) {
    throw InputError("an axis of {} entries is more than the {} that this operation supports", entries,
                     limits::kListedEntries);
  }
}

graph::Access IdentityAccess(int64_t rank, int64_t num_loops) {
  graph::Access access;
  for (size_t axis = 0; std::cmp_less(axis, rank); ++axis) {
    access.axes.push_back(graph::MakeIndex(num_loops, {{axis}}));
  }
  return access;
}

Shape Replaced(Shape shape, int64_t axis, const Shape& sizes) {
  shape.insert(shape.erase(shape.begin() + axis), sizes.begin(), sizes.end());
  return shape;
}

Value Walk(Value x, int64_t axis, int64_t first, const Shape& counts, const std::vector<int64_t>& steps) {
  graph::Access access = IdentityAccess(x.rank(), x.rank());
  for (int64_t each = 0; each < x.rank(); ++each) {
    std::vector<int64_t>& coefficients = access.axes[each].coefficients;
    coefficients = Replaced(coefficients, axis, each == axis ? steps : Shape(steps.size()));
  }
  access.axes[axis].offset = first;
  const Shape shape = Replaced(x.shape(), axis, counts);
  if (shape == x.shape() && first == 0 && (steps[0] == 1 || counts[0] == 1)) return x;
  return {x.graph(), x.graph().AddView(x.id(), shape, std::move(access))};
}

Value GatherEntries(Value x, int64_t axis, Value indices) {
  const Value entries = MoveAxis(x, axis, 0);
  const Value table = Reshape(entries, {x.size(axis), NumElements(Replaced(x.shape(), axis, {}))});
  const Value rows(x.graph(), x.graph().AddGather(table.id(), indices.id()));
  return MoveAxis(Reshape(rows, Replaced(entries.shape(), 0, indices.shape())), 0, axis);
}

Value Pick(Value x, int64_t axis, std::span<const int64_t> indices) {
  if (indices.empty()) return Walk(x, axis, 0, {0}, {1});
  const std::vector<Stretch> stretches = FindStretches(indices);
  if (stretches.size() > kMaxStretches) {
    return GatherEntries(x, axis, Constant(x.graph(), std::vector<int32_t>(indices.begin(), indices.end())));
  }
  std::vector<Value> parts;
  for (const auto& [first, outer, inner, outer_step, inner_step] : stretches) {
    const Value part = inner == 1 ? Walk(x, axis, first, {outer}, {outer_step})
                                  : Walk(x, axis, first, {outer, inner}, {outer_step, inner_step});
    parts.push_back(Reshape(part, Replaced(x.shape(), axis, {outer * inner})));
  }
  return Concat(parts, axis);
}

}  // namespace vtpu::ops
