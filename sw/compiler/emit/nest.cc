#include "sw/compiler/emit/nest.h"

#include <algorithm>
#include <utility>

namespace vtpu::compiler {

std::vector<Piece> Cut(int64_t first, int64_t count, int64_t width) {
  std::vector<Piece> pieces;
  const int64_t rest = count % width;
  if (count >= width) pieces.push_back({first, width, count / width});
  if (rest > 0) pieces.push_back({first + count - rest, rest, 1});
  return pieces;
}

void Nest::Add(int64_t count, std::vector<graph::Term> moves) {
  if (count > 1) levels.push_back({count, std::move(moves)});
}

std::vector<Nest> Nest::Unroll(size_t depth) const {
  if (levels.size() <= depth) return {*this};
  std::vector<Nest> nests;
  Nest inner = {origin, {levels.begin(), levels.end() - 1}};
  for (int64_t step = 0; step < levels.back().count; ++step) {
    for (Nest& nest : inner.Unroll(depth)) nests.push_back(std::move(nest));
    for (const graph::Term& move : levels.back().moves) inner.origin[move.loop] += move.coefficient;
  }
  return nests;
}

isa::Counts Nest::counts() const {
  isa::Counts counts;
  for (size_t d = 0; d < levels.size(); ++d) counts.at(d) = levels[d].count;
  return counts;
}

isa::Cursor Nest::Walk(const AffineIndex& index) const {
  int64_t base = index.offset;
  for (Loop loop = 0; loop < index.coefficients.size(); ++loop)
    base += index.coefficients[loop] * origin[loop];
  isa::Cursor cursor = {base};
  for (size_t d = 0; d < levels.size(); ++d) {
    int64_t stride = 0;
    for (const graph::Term& move : levels[d].moves) {
      if (move.loop < index.coefficients.size()) stride += index.coefficients[move.loop] * move.coefficient;
    }
    cursor.strides.at(d) = isa::To32Bits(stride);
  }
  return cursor;
}

isa::Guard Nest::Walk(const Bound& bound) const {
  const isa::Cursor cursor = Walk(bound.position);
  return {cursor.base, cursor.strides, bound.limit};
}

int32_t Nest::ReduceMask(const Kernel& kernel, size_t first) const {
  const auto reduces = [&](const graph::Term& move) {
    return kernel.Reduces(move.loop) && move.loop < kernel.loops.size();
  };
  int32_t mask = 0;
  for (size_t d = first; d < levels.size(); ++d) {
    if (std::ranges::any_of(levels[d].moves, reduces)) mask |= 1 << d;
  }
  return mask;
}

bool Nest::Continues(const Kernel& kernel) const {
  return std::any_of(origin.begin() + kernel.parallel, origin.begin() + kernel.loops.size(),
                     [](int64_t index) { return index > 0; });
}

}  // namespace vtpu::compiler
