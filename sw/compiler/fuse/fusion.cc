#include "sw/compiler/fuse/fusion.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "sw/compiler/fuse/epilogue.h"
#include "sw/compiler/fuse/pointwise.h"

namespace vtpu::compiler {
namespace {

// Works from the outputs back. A node gets a value when a kernel reads it, and then a kernel to compute it.
class Fusion {
 public:
  Fusion(Sources& sources, bool fuse) : sources_(sources), graph_(sources.graph()), fuse_(fuse) {}

  Plan Run() && {
    FindEpilogues();
    for (const graph::Port& input : graph_.inputs()) plan_.inputs.push_back(ValueOf(input.node));
    for (const graph::Port& output : graph_.outputs()) {
      plan_.outputs.push_back(ValueOf(sources_.Storage(output.node)));
    }
    // A product runs where its contraction stands, so that the kernels keep the order of the layers.
    std::map<NodeId, Kernel> kernels;
    for (NodeId id = graph_.nodes().size(); id-- > 0;) {
      if (!values_.contains(id) || sources_.IsConstant(id) || graph_.node(id).As<graph::Input>() != nullptr ||
          graph_.type(id).num_elements() == 0) {
        continue;
      }
      const NodeId nest = products_.contains(id) ? products_.at(id).contraction : id;
      kernels.emplace(nest, KernelFor(nest, id));
    }
    for (auto& [nest, kernel] : kernels) plan_.kernels.push_back(std::move(kernel));
    return std::move(plan_);
  }

 private:
  struct FusedProduct {
    NodeId contraction;
    FusedEpilogue fused;
  };

  void FindEpilogues() {
    std::vector<NodeId> only_user(graph_.nodes().size());
    std::iota(only_user.begin(), only_user.end(), 0);
    for (NodeId id = only_user.size(); id-- > 0;) {
      const graph::Node& node = graph_.node(id);
      if (sources_.uses(id) == 0 || sources_.IsConstant(id)) continue;
      for (const NodeId operand : node.operands) {
        if (fuse_ && sources_.uses(operand) == 1) only_user[operand] = id;
      }
      if (node.As<graph::Contract>() != nullptr && NumElements(Loops(node)) > 0) {
        const FusedEpilogue fused = FuseEpilogue(sources_, only_user, id);
        products_.emplace(fused.result, FusedProduct{id, fused});
      }
    }
  }

  ValueId ValueOf(NodeId id) {
    if (!values_.contains(id)) {
      values_[id] =
          sources_.IsConstant(id) ? plan_.Add(sources_.ConstantValue(id)) : plan_.Add(graph_.type(id));
    }
    return values_[id];
  }

  Operand OperandOf(const Source& source) {
    return {ValueOf(source.node), graph_.type(source.node).dtype, source.shape, source.access.axes,
            source.access.fill};
  }

  // The kernel with the loops of `nest` that computes `result`.
  Kernel KernelFor(NodeId nest, NodeId result) {
    const graph::Node& node = graph_.node(nest);
    Kernel kernel = {.layer = node.layer, .loops = Loops(node), .parallel = node.type.shape.size()};
    kernel.output =
        OperandOf({result, node.type.shape, {IdentityAxes(kernel.parallel, kernel.loops.size())}});
    if (NumElements(kernel.loops) == 0) {
      MakeEmptySum(kernel);
    } else if (products_.contains(result)) {
      MakeProduct(kernel, node, products_.at(result).fused);
    } else if (const auto* reduce = node.As<graph::Reduce>()) {
      const Source source = sources_.Trace(node.operands[0], reduce->access, kernel.loops);
      kernel.inputs = {OperandOf(SkipWidening(sources_, source, kernel.loops))};
      kernel.work = ReductionProgram(reduce->op, kernel.inputs[0].dtype, node.type.dtype);
    } else if (const auto* view = node.As<graph::View>()) {
      kernel.inputs = {OperandOf(sources_.Trace(node.operands[0], view->access, kernel.loops))};
      kernel.work = CopyProgram(node.type.dtype);
    } else {
      FusedPointwise fused = GrowGroup(nest);
      for (const Source& source : fused.inputs) kernel.inputs.push_back(OperandOf(source));
      kernel.work = std::move(fused.program);
    }
    return kernel;
  }

  static void MakeEmptySum(Kernel& kernel) {
    std::fill(kernel.loops.begin() + kernel.parallel, kernel.loops.end(), 1);
    VectorProgram program = CopyProgram(kernel.output->dtype);
    program.steps[0].a = isa::kSourceConstant;
    program.constants = {0};
    kernel.work = std::move(program);
  }

  void MakeProduct(Kernel& kernel, const graph::Node& node, const FusedEpilogue& fused) {
    const graph::Contract& contract = *node.As<graph::Contract>();
    kernel.inputs = {Factor(sources_.Trace(node.operands[0], contract.access_a, kernel.loops)),
                     Factor(sources_.Trace(node.operands[1], contract.access_b, kernel.loops))};
    for (const Source& array : fused.arrays) kernel.inputs.push_back(OperandOf(array));
    kernel.work = Product{.zeros = {contract.zero_a, contract.zero_b}, .epilogue = fused.epilogue};
  }

  // A model's input is always in device memory, so its load can round it to BF16.
  Operand Factor(Source source) {
    const graph::Node& node = graph_.node(source.node);
    if (fuse_ && node.As<graph::Convert>() != nullptr && node.type.dtype == DType::kBf16) {
      const NodeId wide = sources_.Storage(node.operands[0]);
      if (graph_.node(wide).As<graph::Input>() != nullptr && graph_.type(wide).dtype == DType::kFloat32) {
        source.node = wide;
      }
    }
    Operand operand = OperandOf(source);
    operand.dtype = node.type.dtype;
    return operand;
  }

  FusedPointwise GrowGroup(NodeId root) {
    std::set<NodeId> group = {root};
    FusedPointwise best = FusePointwise(sources_, group).value();
    // The latest operand first: by then, all of its users that can join the group have.
    std::map<NodeId, size_t> uses_in_group;
    for (const NodeId operand : graph_.node(root).operands) ++uses_in_group[operand];
    while (fuse_ && !uses_in_group.empty()) {
      const auto [id, uses] = *uses_in_group.rbegin();
      uses_in_group.erase(id);
      if (uses < sources_.uses(id) || !IsPointwise(graph_.node(id)) || sources_.IsConstant(id) ||
          products_.contains(id)) {
        continue;
      }
      group.insert(id);
      if (std::optional<FusedPointwise> grown = FusePointwise(sources_, group)) {
        best = *std::move(grown);
        for (const NodeId operand : graph_.node(id).operands) ++uses_in_group[operand];
      } else {
        group.erase(id);
      }
    }
    return best;
  }

  Sources& sources_;
  const graph::Graph& graph_;
  bool fuse_;
  std::map<NodeId, FusedProduct> products_;  // By the node that ends the epilogue.
  std::map<NodeId, ValueId> values_;
  Plan plan_;
};

}  // namespace

Plan FormKernels(Sources& sources, bool fuse) { return Fusion(sources, fuse).Run(); }

}  // namespace vtpu::compiler
