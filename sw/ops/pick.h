// Reads of whole entries of an axis. Private to sw/ops.
#pragma once

#include <cstdint>
#include <span>

#include "sw/ops/value.h"

namespace vtpu::ops {

// Some operations list the entries of an axis on the host. This refuses an axis too long for that, which a
// few damaged bytes of a model can ask for.
void RequireListable(int64_t entries);

// The access that gives axis i to loop i.
graph::Access IdentityAccess(int64_t rank, int64_t num_loops);

// `shape` with `sizes` in place of one axis.
Shape Replaced(Shape shape, int64_t axis, const Shape& sizes);

// A view in which `counts` replace the axis, and counters c read its entry first + the sum of c[i] *
// steps[i].
Value Walk(Value x, int64_t axis, int64_t first, const Shape& counts, const std::vector<int64_t>& steps);

// The entries at the indices of an int32 vector, which are clamped.
Value GatherEntries(Value x, int64_t axis, Value indices);

// The entries at `indices`, which are in range. A few regular stretches become views, and all else a gather.
Value Pick(Value x, int64_t axis, std::span<const int64_t> indices);

}  // namespace vtpu::ops
