#include "sw/isa/needed_operands.h"

#include <algorithm>
#include <utility>

#include "sw/support/error.h"

namespace vtpu::isa {
namespace {

// The members of one instruction that make no difference to it.
class Unused {
 public:
  void Unless(bool used, const auto&... members) {
    if (!used) (members_.push_back(&members), ...);
  }
  bool Has(const auto& member) const { return std::ranges::find(members_, &member) != members_.end(); }

 private:
  std::vector<const void*> members_;
};

void FindUnused(const auto& /*nest*/, Unused& /*unused*/) {}

void FindUnused(const LinkNest auto& nest, Unused& unused) {
  for (const Link link : kLinks) unused.Unless(BytesOf(nest, link) != Value{}, CursorOf(nest, link));
}

void FindUnused(const Weights& weights, Unused& unused) {
  unused.Unless(!IsFloat(weights.element), weights.zero);
}

void FindUnused(const Matrix& matrix, Unused& unused) {
  unused.Unless(!IsFloat(matrix.element), matrix.zero);
  unused.Unless(!matrix.accumulate, matrix.reduce);
}

void FindUnused(const Activate& activate, Unused& unused) {
  unused.Unless(activate.biased, activate.biases);
  unused.Unless(activate.scaling == Scaling::kChannel, activate.multipliers, activate.exponents);
  unused.Unless(activate.scaling == Scaling::kTensor, activate.multiplier, activate.exponent);
  unused.Unless(!IsFloat(activate.element), activate.zero);
  unused.Unless(activate.clamped, activate.low, activate.high);
}

void FindUnused(const Vector& vector, Unused& unused) {
  const auto steps = ActiveSteps(vector);
  const auto any_step = [&](const auto& test) { return std::ranges::any_of(steps, test); };
  bool clipped = false;
  bool guarded = false;
  bool clamped = false;
  bool loads = false;
  for (int stream = 0; stream < std::ssize(vector.formats); ++stream) {
    const StreamFormat& format = vector.formats[stream];
    const bool loaded = any_step([&](const VectorStep& step) { return LoadedStream(step) == stream; });
    const bool stored = any_step([&](const VectorStep& step) { return StoredStream(step) == stream; });
    unused.Unless(loaded || stored, Stream(vector, stream), format);
    clipped |= (loaded || stored) && format.clipped && !format.splat;
    guarded |= (loaded || stored) && format.guarded;
    clamped |= stored && format.clamped;
    loads |= loaded;
  }
  unused.Unless(clipped, vector.columns);
  unused.Unless(guarded, vector.guard0, vector.guard1);
  unused.Unless(clamped, vector.low, vector.high);
  unused.Unless(loads, vector.fill);
  unused.Unless(any_step([](const VectorStep& step) { return step.seed || step.when == StoreWhen::kLast; }),
                vector.reduce);
  for (int source = kSourceConstant; const Value& constant : vector.constants) {
    const auto reads = [&](const VectorStep& step) {
      return step.a == source || step.b == source || step.c == source;
    };
    unused.Unless(any_step(reads), constant);
    ++source;
  }
  for (const VectorStep& step : std::span(vector.steps).subspan(steps.size())) unused.Unless(false, step);
}

// The channel guard's position indexes the arrays even when the guard is off.
template <LoopNest Nest>
bool IndexesArrays(const Nest& nest) {
  if constexpr (std::same_as<Nest, Activate>) return nest.biased || nest.scaling == Scaling::kChannel;
  return false;
}

void RequireRange(Unit unit, std::string_view name, int64_t value, int64_t min, int64_t max) {
  if (value < min || value > max) {
    throw InputError("{}: {} is {}, but must be from {} to {}", Name(unit), name, value, min, max);
  }
}

template <LoopNest Nest>
class Collector {
 public:
  explicit Collector(const Nest& nest) : nest_(nest) { FindUnused(nest, unused_); }

  std::vector<OperandValue> Collect() && {
    for (int loop = 0; loop < kMaxLoops; ++loop) {
      if (loop < Nest::kLoops) {
        RequireRange(Nest::kUnit, "a loop's count", nest_.counts[loop], 1, 1 << kCountBits);
        operands_.push_back({kCountOperand + loop, nest_.counts[loop] - 1});
      } else if (nest_.counts[loop] != 1) {
        throw InputError("{} has only {} loops", Name(Nest::kUnit), Nest::kLoops);
      }
    }
    Nest::Visit(nest_, [&](Member member, const auto& value) { Add(member, value); });
    return std::move(operands_);
  }

 private:
  template <typename T>
  void Add(Member member, const T& value) {
    if constexpr (Array<T>) {
      for (const auto& element : value) {
        Add(member, element);
        ++member.position;
      }
    } else if (unused_.Has(value)) {
      return;
    } else if constexpr (std::same_as<T, Guard>) {
      if (!value.off() || IndexesArrays(nest_)) AddMotion(member.position, value.base, value.strides);
      operands_.push_back({member.position + kLimitOperand, value.limit});
    } else if constexpr (std::same_as<T, Cursor>) {
      AddMotion(member.position, value.base, value.strides);
    } else if constexpr (std::same_as<T, Value>) {
      operands_.push_back({member.position, value});
    } else if constexpr (Record<T>) {
      T::Visit(value, [&](Member part, auto number) { RequireFit(part, static_cast<int64_t>(number)); });
      operands_.push_back({member.position, value.Pack()});
    } else {
      RequireFit(member, static_cast<int64_t>(value));
      operands_.push_back({member.position, LowBits(value, member.bits)});
    }
  }

  void AddMotion(int first, Value base, const Strides& strides) {
    uint32_t travelled = 0;  // By the loops inside, when they are all at their last index.
    for (int loop = 0; loop < Nest::kLoops; ++loop) {
      if (nest_.counts[loop] == 1) continue;
      const auto stride = static_cast<uint32_t>(strides[loop]);
      operands_.push_back({first + loop, stride - travelled});
      travelled += stride * (nest_.counts[loop] - 1);
    }
    operands_.push_back({first + kBaseOperand, base});
  }

  static void RequireFit(const Member& member, int64_t value) {
    RequireRange(Nest::kUnit, member.name, value, LeastValue(member), member.max());
  }

  const Nest& nest_;
  Unused unused_;
  std::vector<OperandValue> operands_;
};

}  // namespace

int64_t LeastValue(const Member& member) {
  return member.name == "zero" ? -(int64_t{1} << (member.bits - 1)) : member.min();
}

std::vector<OperandValue> NeededOperands(const Operation& operation) {
  return std::visit(
      []<typename T>(const T& op) -> std::vector<OperandValue> {
        if constexpr (LoopNest<T>) return Collector(op).Collect();
        return {};
      },
      operation);
}

}  // namespace vtpu::isa
