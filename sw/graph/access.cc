#include "sw/graph/access.h"

namespace vtpu::graph {

AffineIndex MakeIndex(size_t num_loops, std::initializer_list<Term> terms, int64_t offset) {
  AffineIndex index{offset, std::vector<int64_t>(num_loops)};
  for (const Term& term : terms) index.coefficients.at(term.loop) += term.coefficient;
  return index;
}

bool LeavesRange(const AffineIndex& index, const Shape& loops, int64_t size) {
  if (NumElements(loops) == 0) return false;
  int64_t lowest = index.offset;
  int64_t highest = index.offset;
  for (size_t loop = 0; loop < loops.size(); ++loop) {
    const int64_t reach = index.coefficients[loop] * (loops[loop] - 1);
    (reach < 0 ? lowest : highest) += reach;
  }
  return lowest < 0 || highest >= size;
}

AffineIndex FlatIndex(const Access& access, size_t num_loops, const Shape& operand) {
  const std::vector<int64_t> strides = Strides(operand);
  AffineIndex flat = MakeIndex(num_loops, {});
  for (size_t axis = 0; axis < operand.size(); ++axis) {
    const AffineIndex& index = access.axes[axis];
    flat.offset += index.offset * strides[axis];
    for (size_t loop = 0; loop < num_loops; ++loop) {
      flat.coefficients[loop] += index.coefficients[loop] * strides[axis];
    }
  }
  return flat;
}

}  // namespace vtpu::graph
