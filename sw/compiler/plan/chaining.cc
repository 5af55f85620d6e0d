#include "sw/compiler/plan/chaining.h"

#include <algorithm>
#include <limits>
#include <map>
#include <utility>

#include "sw/compiler/plan/cost_model.h"
#include "sw/compiler/plan/geometry.h"
#include "sw/compiler/plan/sharing.h"
#include "sw/compiler/plan/tiling.h"
#include "sw/isa/instruction.h"

namespace vtpu::compiler {
namespace {

constexpr size_t kMostKernels = 24;
// Kernels that are apart overlap a little too, which the estimates leave out.
constexpr double kLeastSaving = 1.0 / 64;

// Works from the last kernel back, and finds the best chains from each one on.
class Chainer {
 public:
  Chainer(const Plan& plan, const isa::ChipConfig& chip)
      : plan_(plan),
        kernels_(plan.kernels),
        chip_(chip),
        last_use_(plan.values.size()),
        alone_(kernels_.size()),
        best_(kernels_.size() + 1) {
    for (size_t k = 0; k < kernels_.size(); ++k) {
      for (const Operand& input : kernels_[k].inputs) last_use_[input.value] = k;
      // Searches are costly, and a run of vector programs is best taken whole.
      may_end_.push_back(k == 0 || k + 1 == kernels_.size() || !IsVector(k - 1) || !IsVector(k) ||
                         !IsVector(k + 1));
    }
  }

  void Search() {
    for (size_t last = kernels_.size(); last-- > 0;) {
      if (best_[last].saved <= best_[last + 1].saved) best_[last] = {best_[last + 1].saved};
      if (!may_end_[last]) continue;
      if (const size_t first = TryChainsUpTo(last); first > 0) may_end_[first - 1] = true;
    }
  }

  std::vector<Chain> Chains() && {
    std::vector<Chain> chains;
    for (size_t k = 0; k < kernels_.size(); k += chains.back().size()) {
      chains.push_back(best_[k].chain.empty() ? Chain{kernels_[k]} : std::move(best_[k].chain));
    }
    return chains;
  }

 private:
  struct Choice {
    double saved = 0;  // By all chains from this kernel on.
    Chain chain;       // That starts here. Empty for a kernel that stays alone.
  };

  bool IsVector(size_t k) const { return UnitOf(kernels_[k]) == isa::Unit::kVector; }

  bool IsLarge(const Operand& operand) const {
    return !plan_.IsConstant(operand) && compiler::IsLarge(plan_.values[operand.value].type, chip_);
  }

  // The chain with the kernel before `first` too.
  std::optional<Chain> Longer(const Chain& chain, size_t first) const {
    if (first == 0 || chain.size() == kMostKernels) return std::nullopt;
    std::optional<Chain> longer = Prepend(kernels_[first - 1], chain);
    if (longer && ReservedBytes(*longer, chip_) > chip_.buffer_bytes) longer.reset();
    return longer;
  }

  // Returns the first kernel of the longest that it came to.
  size_t TryChainsUpTo(size_t last) {
    if (std::ranges::none_of(kernels_[last].inputs, [&](const Operand& input) { return IsLarge(input); }))
      return last;
    Chain chain = {kernels_[last]};
    bool pipes_large = false;
    for (size_t first = last;; --first) {
      std::optional<Chain> longer = Longer(chain, first);
      const bool may_start = !longer || may_end_[first - 1];
      const bool hopeless = pipes_large && may_start && !Try(Finish(chain), first);
      if (hopeless || !longer) return first;
      pipes_large = pipes_large || IsLarge(*longer->front().output);
      chain = *std::move(longer);
    }
  }

  // False if the chain is slower than its kernels apart, so that a longer one has no hope.
  bool Try(Chain chain, size_t first) {
    const size_t end = first + chain.size();
    double apart = 0;
    for (size_t k = first; k < end; ++k) {
      if (!alone_[k]) alone_[k] = Cycles({kernels_[k]}, k + 1);
      apart += *alone_[k];
    }
    const auto saved = [&](double cycles) {
      return best_[end].saved + (apart * (1 - kLeastSaving)) - cycles;
    };
    const double rival = std::max(best_[first].saved, best_[end].saved);
    if (saved(BusiestUnit(chain)) <= rival) return true;
    const double cycles = Cycles(chain, end);
    if (saved(cycles) > rival) best_[first] = {saved(cycles), std::move(chain)};
    return cycles < apart;
  }

  // No tiling takes fewer cycles.
  double BusiestUnit(const Chain& chain) const {
    std::array<double, isa::kUnits> cycles = {};
    for (const Kernel& kernel : chain)
      cycles[static_cast<size_t>(UnitOf(kernel))] += ComputeCycles(kernel, chip_, kernel.loops);
    return std::ranges::max(cycles);
  }

  // Values are placed later. This supposes that those which fit half the buffer will be in it.
  double Cycles(const Chain& chain, size_t end) const {
    std::map<ValueId, Place> places;
    int64_t budget = chip_.buffer_bytes;
    const int64_t least = std::max<int64_t>(ReservedBytes(chain, chip_), chip_.buffer_bytes / 2);
    const auto place = [&](const Operand& operand) {
      const Value& value = plan_.values[operand.value];
      if (value.constant || value.in_memory) return Place::kMemory;
      if (operand.piped > 0 && last_use_[operand.value] < end) return Place::kNowhere;
      if (budget - value.type.num_bytes() < least) return Place::kMemory;
      budget -= value.type.num_bytes();
      return Place::kBuffer;
    };
    for (const Kernel& kernel : chain) {
      for (const Operand* operand : kernel.operands()) {
        if (!places.contains(operand->value)) places[operand->value] = place(*operand);
      }
    }
    const std::optional<Tilings> tilings =
        ChooseTilings(plan_, [&](ValueId value) { return places.at(value); }, chain, chip_, budget);
    return tilings ? tilings->cycles : std::numeric_limits<double>::infinity();
  }

  const Plan& plan_;
  const std::vector<Kernel>& kernels_;
  const isa::ChipConfig& chip_;
  std::vector<size_t> last_use_;
  std::vector<bool> may_end_;
  std::vector<std::optional<double>> alone_;
  std::vector<Choice> best_;
};

}  // namespace

std::vector<Chain> FormChains(const Plan& plan, const isa::ChipConfig& chip, bool fuse) {
  Chainer chainer(plan, chip);
  if (fuse) chainer.Search();
  return std::move(chainer).Chains();
}

graph::LayerId LayerOf(const Chain& chain) {
  const auto product = std::ranges::find(chain, isa::Unit::kMatrix, UnitOf);
  return (product == chain.end() ? chain.front() : *product).layer;
}

}  // namespace vtpu::compiler
