#include "sw/compiler/plan/rewrites.h"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "sw/compiler/plan/constants.h"
#include "sw/compiler/plan/geometry.h"
#include "sw/compiler/plan/loops.h"

namespace vtpu::compiler {
namespace {

using Kernels = std::vector<Kernel>;

// Beyond this many blocks of N columns, a ragged last one wastes too little to matter.
constexpr int64_t kMaxFoldedBlocks = 4;

// Makes `loop` step over blocks of `width`, and puts the loop within a block at `inner`.
void SplitLoop(Kernel& kernel, Loop loop, int64_t width, Loop inner) {
  kernel.loops[loop] = CeilDiv(kernel.loops[loop], width);
  kernel.loops.insert(kernel.loops.begin() + inner, width);
  ++kernel.parallel;
  for (Operand* operand : kernel.operands()) {
    for (AffineIndex& axis : operand->axes) {
      const int64_t step = axis.coefficients[loop];
      axis.coefficients[loop] *= width;
      axis.coefficients.insert(axis.coefficients.begin() + inner, step);
    }
  }
}

// Lets the positions of `within` share one row, which grows to span all their windows. Each position's
// weights are shifted to its own window, and are zero in the rest.
bool ShareRows(Kernel& kernel, Loop within) {
  Operand& rows = kernel.inputs[Product::kRows];
  Operand& weights = kernel.inputs[Product::kWeights];
  const Loop depth = kernel.loops.size() - 1;
  if (!kernel.Reduces(depth) || !weights.Follows(depth) || !rows.IsContiguous(depth)) return false;
  const size_t last = rows.axes.size() - 1;
  if (Slide(rows, within, depth) == 0 && last > 0 && !rows.NeedsGuard(last, kernel.loops))
    JoinAxes(rows, last);
  const int64_t shift = Slide(rows, within, depth);
  if (shift == 0 || shift > 2 * kernel.loops[depth]) return false;
  for (AffineIndex& axis : rows.axes) axis.coefficients[within] = 0;
  for (AffineIndex& axis : weights.axes) axis.coefficients[within] = -shift * axis.coefficients[depth];
  kernel.loops[depth] += shift * (kernel.loops[within] - 1);
  return true;
}

// With few output channels, `count` neighbouring positions take the array's columns side by side.
std::optional<Kernel> FoldPositions(Plan& plan, Kernel kernel, Loop position, int64_t count) {
  const Loop within = position + 1;
  SplitLoop(kernel, position, count, within);
  std::vector<Loop> columns(kernel.parallel - within);
  std::iota(columns.begin(), columns.end(), within);
  const bool depthwise = columns.size() > 1 && kernel.inputs[Product::kRows].Follows(columns.back());
  // Once the weights have an axis for each loop, to leave the depth's axis is to read their zero point.
  LayOut(plan, kernel, kernel.inputs[Product::kWeights], {});
  if (!depthwise && !ShareRows(kernel, within)) return std::nullopt;
  for (size_t i = Product::kWeights; i < kernel.inputs.size(); ++i)
    LayOut(plan, kernel, kernel.inputs[i], columns);
  Simplify(kernel);
  return kernel;
}

void AddFolds(Plan& plan, const Kernel& kernel, const isa::ChipConfig& chip, std::vector<Kernels>& rewrites) {
  const Operand& weights = kernel.inputs[Product::kWeights];
  // A zero weight would turn an infinity into a NaN.
  if (!plan.IsConstant(weights) || IsFloat(weights.dtype)) return;
  const Loop last = kernel.parallel - 1;
  const int64_t channels = weights.Follows(last) ? kernel.loops[last] : 1;
  const Loop position = weights.Follows(last) ? last - 1 : last;
  if (weights.Follows(position) || channels > kMaxFoldedBlocks * chip.array) return;
  for (int64_t count = 2; count <= chip.array / std::gcd<int64_t>(channels, chip.array); ++count) {
    if (kernel.loops[position] % count != 0 || channels * count > 2 * kMaxFoldedBlocks * chip.array) continue;
    if (std::optional<Kernel> folded = FoldPositions(plan, kernel, position, count))
      rewrites.push_back({*folded});
  }
}

// Copies a factor so that it has one axis for each loop that it follows, and those of `last` last.
Kernels Gather(Plan& plan, Kernel kernel, size_t input, const std::vector<Loop>& last) {
  Operand& factor = kernel.inputs[input];
  Rearrangement rearranged = Rearrange(factor, kernel.loops, last);
  factor = rearranged.result;
  factor.value = plan.Add(TensorType{factor.dtype, factor.shape});
  Kernel copy = CopyKernel(std::move(rearranged.source), factor.value, factor.shape, kernel.layer);
  Simplify(kernel);
  return {std::move(copy), std::move(kernel)};
}

// Folding the lanes takes many steps, so a long row is first reduced to one value in each lane.
std::optional<Kernels> ReduceInTwoStages(Plan& plan, const Kernel& kernel, int64_t lanes) {
  const Loop along = kernel.loops.size() - 1;
  const Operand& input = kernel.inputs[0];
  // The guard on the last axis must be all that ends the row.
  if (kernel.loops[along] <= lanes || input.NeedsGuards(kernel.loops) || !input.IsContiguous(along) ||
      input.shape.back() != kernel.loops[along]) {
    return std::nullopt;
  }
  Kernel first = kernel;
  SplitLoop(first, along, lanes, kernel.parallel);
  const int32_t identity = *std::get<VectorProgram>(kernel.work).identity;
  const DType dtype = kernel.output->dtype;
  first.inputs[0].fill = IsFloat(dtype) ? double{std::bit_cast<float>(identity)} : identity;
  const Shape shape(first.loops.begin(), first.loops.begin() + first.parallel);
  first.output = {plan.Add(TensorType{dtype, shape}), dtype, shape,
                  IdentityAxes(shape.size(), first.loops.size())};

  Kernel second = kernel;
  second.loops = shape;
  second.inputs = {*first.output};
  for (Operand* operand : second.operands()) {
    for (AffineIndex& axis : operand->axes) axis.coefficients.resize(shape.size());
  }
  std::get<VectorProgram>(second.work).formats.front().element = ElementOf(dtype);
  Simplify(first);
  Simplify(second);
  return Kernels{std::move(first), std::move(second)};
}

}  // namespace

std::vector<Kernels> Rewrites(Plan& plan, const Kernel& kernel, const isa::ChipConfig& chip) {
  std::vector<Kernels> rewrites;
  if (std::holds_alternative<Product>(kernel.work)) {
    AddFolds(plan, kernel, chip, rewrites);
    // Rows that hold whole windows, and weights that are transposed.
    if (!plan.IsConstant(kernel.inputs[Product::kRows]))
      rewrites.push_back(Gather(plan, kernel, Product::kRows, {}));
    const Operand& weights = kernel.inputs[Product::kWeights];
    if (!plan.IsConstant(weights) && weights.Follows(kernel.parallel - 1)) {
      rewrites.push_back(Gather(plan, kernel, Product::kWeights, {kernel.parallel - 1}));
    }
  } else if (kernel.Reduces(kernel.loops.size() - 1) && !kernel.inputs.empty()) {
    if (std::optional<Kernels> stages = ReduceInTwoStages(plan, kernel, chip.vector_lanes))
      rewrites.push_back(*stages);
  }
  return rewrites;
}

}  // namespace vtpu::compiler
