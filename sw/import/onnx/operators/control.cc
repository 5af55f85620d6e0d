// Control flow is resolved as the model is compiled: a branch is chosen, and a loop is unrolled.
#include "sw/import/onnx/operators.h"
#include "sw/support/limits.h"

namespace vtpu::onnx {
namespace {

std::vector<Entry> Trip(Operation& op, int64_t trip, const Subgraph& body,
                        const std::vector<Entry>& arguments) {
  if (trip >= limits::kTrips) {
    throw InputError("it is too long to unroll: it has not ended after {} trips", trip);
  }
  return op.scope().Call(body, arguments);
}

// Runs both branches on the chip, and selects.
Results SelectBranch(Operation& op, Value condition, const Subgraph& then_branch,
                     const Subgraph& else_branch) {
  const std::vector<Entry> if_true = op.scope().Call(then_branch, {});
  const std::vector<Entry> if_false = op.scope().Call(else_branch, {});
  Results results;
  for (size_t i = 0; i < if_true.size(); ++i) {
    const Value a = AsTensor(if_true[i], "a result");
    const Value b = AsTensor(if_false[i], "a result");
    if (a.type() != b.type()) {
      throw InputError("one branch gives {}, and the other {}", ToString(a.type()), ToString(b.type()));
    }
    results.push_back(ops::Where(condition, a, b));
  }
  return results;
}

Results If(Operation& op) {
  const Value condition = op.Scalar(0);
  const Subgraph& then_branch = op.Body("then_branch");
  const Subgraph& else_branch = op.Body("else_branch");
  RequireCount(else_branch.outputs.size(), std::ssize(then_branch.outputs), "results of else_branch");
  if (!condition.IsConstant()) {
    try {
      return SelectBranch(op, condition, then_branch, else_branch);
    } catch (const InputError& error) {
      // The branch that is taken may still run, once the condition is known.
      op.Known(condition, fmt::format("{}. So the condition", error.what()));
    }
  }
  const std::vector<Entry> results =
      op.scope().Call(op.KnownInt(0, "the condition") != 0 ? then_branch : else_branch, {});
  return Results(results.begin(), results.end());
}

// The values that pass from trip to trip, and those that each trip adds to a stack.
class Unrolling {
 public:
  // The body's results start with `skipped` others.
  Unrolling(const Subgraph& body, std::vector<Entry> states, size_t skipped)
      : states_(std::move(states)), skipped_(skipped) {
    if (body.outputs.size() < skipped + states_.size()) throw InputError("its body has too few outputs");
    stacks_.resize(body.outputs.size() - skipped - states_.size());
  }

  const std::vector<Entry>& states() const { return states_; }
  size_t num_stacks() const { return stacks_.size(); }

  void Take(const std::vector<Entry>& results) {
    auto next = results.begin() + static_cast<ptrdiff_t>(skipped_);
    for (Entry& state : states_) state = *next++;
    for (Sequence& stack : stacks_) stack.push_back(AsTensor(*next++, "a scan output"));
  }

  Results Finish(const Ints& axes, const Ints& reversed) const {
    Results results(states_.begin(), states_.end());
    for (size_t i = 0; i < stacks_.size(); ++i) {
      if (stacks_[i].empty()) throw InputError("a scan output of no trips is not supported");
      const Value stacked = ops::Stack(stacks_[i], axes[i]);
      results.push_back(reversed[i] != 0 ? ops::Reverse(stacked, {axes[i]}) : stacked);
    }
    return results;
  }

 private:
  std::vector<Entry> states_;
  size_t skipped_;
  std::vector<Sequence> stacks_;
};

std::vector<Entry> InputsBetween(Operation& op, size_t first, size_t last) {
  std::vector<Entry> entries;
  for (size_t i = first; i < last; ++i) entries.push_back(op.AnyInput(i));
  return entries;
}

Results Loop(Operation& op) {
  const Subgraph& body = op.Body("body");
  const int64_t trips = op.HasInput(0) ? op.KnownInt(0, "the trip count") : INT64_MAX;
  bool goes_on = !op.HasInput(1) || op.KnownInt(1, "the condition") != 0;
  Unrolling unrolling(body, InputsBetween(op, 2, op.num_inputs()), 1);
  for (int64_t trip = 0; trip < trips && goes_on; ++trip) {
    std::vector<Entry> arguments = {ops::Full(op.graph(), {DType::kInt64}, trip),
                                    ops::Full(op.graph(), {DType::kBool}, 1)};
    arguments.insert(arguments.end(), unrolling.states().begin(), unrolling.states().end());
    const std::vector<Entry> results = Trip(op, trip, body, arguments);
    unrolling.Take(results);
    // A loop that is given no condition ignores its body's.
    if (op.HasInput(1))
      goes_on = Number(op.Known(AsTensor(results[0], "the condition"), "the condition")) != 0;
  }
  const Ints zeros(unrolling.num_stacks());
  return unrolling.Finish(zeros, zeros);
}

Ints OneForEach(Operation& op, std::string_view name, size_t count) {
  Ints list = op.Get<Ints>(name, Ints(count));
  RequireCount(list.size(), static_cast<int64_t>(count), name);
  return list;
}

Results Scan(Operation& op) {
  const Subgraph& body = op.Body("body");
  const size_t scanned = op.Count("num_scan_inputs");
  if (scanned > op.num_inputs()) throw InputError("it has fewer inputs than num_scan_inputs");
  const size_t first = op.num_inputs() - scanned;
  const Ints axes = OneForEach(op, "scan_input_axes", scanned);
  const Ints reversed = OneForEach(op, "scan_input_directions", scanned);
  const int64_t trips = op.Input(first).size(axes[0]);
  Unrolling unrolling(body, InputsBetween(op, 0, first), 0);
  for (int64_t trip = 0; trip < trips; ++trip) {
    std::vector<Entry> arguments = unrolling.states();
    for (size_t i = 0; i < scanned; ++i) {
      const Value whole = op.Input(first + i);
      RequireCount(whole.size(axes[i]), trips, "entries of a scan input");
      const int64_t at = reversed[i] != 0 ? trips - 1 - trip : trip;
      arguments.emplace_back(ops::Squeeze(ops::Slice(whole, axes[i], at, at + 1), {axes[i]}));
    }
    unrolling.Take(Trip(op, trip, body, arguments));
  }
  return unrolling.Finish(OneForEach(op, "scan_output_axes", unrolling.num_stacks()),
                          OneForEach(op, "scan_output_directions", unrolling.num_stacks()));
}

}  // namespace

Rules ControlRules() { return {{"If", 1, If}, {"Loop", 1, Loop}, {"Scan", 9, Scan}}; }

}  // namespace vtpu::onnx
