#include "sw/compiler/plan/constants.h"

#include <algorithm>
#include <utility>

#include "sw/compiler/plan/geometry.h"
#include "sw/graph/evaluate.h"

namespace vtpu::compiler {
namespace {

// The loops for which `follows` holds, and then those of `last`.
std::vector<Loop> AxisOrder(const Kernel& kernel, const auto& follows, const std::vector<Loop>& last) {
  std::vector<Loop> order;
  for (Loop loop = 0; loop < kernel.loops.size(); ++loop) {
    if (follows(loop) && std::ranges::count(last, loop) == 0) order.push_back(loop);
  }
  for (const Loop loop : last) {
    if (loop != kNoLoop) order.push_back(loop);
  }
  return order;
}

void LayOut(Plan& plan, const Shape& loops, Operand& operand, const std::vector<Loop>& order, DType dtype) {
  Operand laid_out = {.dtype = dtype};
  graph::Access access = {.fill = operand.fill};
  for (const AffineIndex& axis : operand.axes) access.axes.push_back({axis.offset, {}});
  for (const Loop loop : order) {
    laid_out.shape.push_back(loops[loop]);
    laid_out.axes.push_back(graph::MakeIndex(loops.size(), {{loop}}));
    for (size_t axis = 0; axis < operand.axes.size(); ++axis) {
      access.axes[axis].coefficients.push_back(operand.axes[axis].coefficients[loop]);
    }
  }
  graph::Graph graph;
  const graph::NodeId source =
      graph.AddConstant(plan.values[operand.value].constant->Reshaped(operand.shape));
  const graph::NodeId view = graph.AddView(source, laid_out.shape, std::move(access));
  laid_out.value = plan.Add(EvaluateNode(graph, graph.AddConvert(view, dtype)));
  operand = std::move(laid_out);
}

void LayOutInput(Plan& plan, const Kernel& kernel, Operand& input, std::vector<Loop> last) {
  if (!plan.IsConstant(input)) return;
  const auto follows = [&](Loop loop) { return input.Follows(loop); };
  std::erase_if(last, [&](Loop loop) { return !follows(loop); });
  LayOut(plan, kernel.loops, input, AxisOrder(kernel, follows, last), input.dtype);
}

// One position indexes all of the arrays, and moves with the lanes.
void LayOutArrays(Plan& plan, Kernel& kernel, const Product& product) {
  const std::vector<Loop> order =
      AxisOrder(kernel, [&](Loop loop) { return ChangesChannel(kernel, loop); }, {product.column});
  for (size_t i = Product::kArrays; i < kernel.inputs.size(); ++i) {
    Operand& array = kernel.inputs[i];
    LayOut(plan, kernel.loops, array, order, i == product.epilogue.exponents ? DType::kInt8 : array.dtype);
  }
}

Kernel TableKernel(Plan& plan, const Tensor& table, graph::LayerId layer) {
  const TensorType type = {DType::kInt32, {isa::kTableEntries}};
  std::vector<std::byte> entries(table.bytes().begin(), table.bytes().end());
  entries.resize(type.num_bytes());
  const ValueId value = plan.Add(Tensor(type, std::move(entries)));
  return {.work = TableDefinition{},
          .layer = layer,
          .loops = {1, isa::kTableEntries},
          .parallel = 1,
          .inputs = {{value, type.dtype, type.shape, {graph::MakeIndex(2, {{1}})}}}};
}

}  // namespace

void LayOutConstants(Plan& plan) {
  for (Kernel& kernel : plan.kernels) {
    if (const auto* product = std::get_if<Product>(&kernel.work)) {
      LayOutInput(plan, kernel, kernel.inputs[Product::kRows],
                  {product->filter ? product->column : product->depth});
      LayOutInput(plan, kernel, kernel.inputs[Product::kWeights], {product->depth, product->column});
      LayOutArrays(plan, kernel, *product);
    } else if (const auto* program = std::get_if<VectorProgram>(&kernel.work)) {
      for (Operand& input : kernel.inputs) LayOutInput(plan, kernel, input, {program->lane});
    }
  }
}

void DefineTables(Plan& plan) {
  std::optional<Tensor> defined;
  std::optional<size_t> earliest;  // The first vector kernel since the table was last read.
  for (size_t i = 0; i < plan.kernels.size(); ++i) {
    const auto* program = std::get_if<VectorProgram>(&plan.kernels[i].work);
    if (program == nullptr) continue;
    if (!earliest) earliest = i;
    if (!program->table) continue;
    if (program->table != defined) {
      defined = program->table;
      plan.kernels.insert(plan.kernels.begin() + *earliest,
                          TableKernel(plan, *defined, plan.kernels[*earliest].layer));
      ++i;
    }
    earliest.reset();
  }
}

}  // namespace vtpu::compiler
