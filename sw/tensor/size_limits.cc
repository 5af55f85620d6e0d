#include "sw/tensor/size_limits.h"

#include <algorithm>
#include <utility>

#include "sw/support/error.h"
#include "sw/support/limits.h"

namespace vtpu {

void RequireWithinLimits(std::string_view what, const TensorType& type) {
  RequireFewAxes(what, type.shape.size());
  // An empty axis counts as one entry, since operators still walk the others.
  int64_t elements = 1;
  for (const int64_t size : type.shape) {
    if (size < 0) throw InputError("{} is {}, which has a negative size", what, ToString(type));
    if (size > limits::kElements / elements) {
      throw InputError("{} is {}, and the limit is {} elements", what, ToString(type), limits::kElements);
    }
    elements *= std::max<int64_t>(size, 1);
  }
  if (elements * SizeOf(type.dtype) > limits::kTensorBytes) {
    throw InputError("{} is {}, and the limit is {} bytes", what, ToString(type), limits::kTensorBytes);
  }
}

void RequireFewAxes(std::string_view what, size_t axes) {
  if (std::cmp_greater(axes, limits::kAxes)) {
    throw InputError("{} has {} axes, and the limit is {}", what, axes, limits::kAxes);
  }
}

}  // namespace vtpu
