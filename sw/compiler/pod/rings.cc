// Along an axis, each member owns one part. A gather passes it on both ways, a hop in each round, until the
// two copies meet. A reduction is the same backwards. On a ring of even length both ways lead to the farthest
// member, and each takes half.
#include <algorithm>

#include "sw/compiler/pod/route.h"

namespace vtpu::compiler {
namespace {

using isa::Axis;

class Line {
 public:
  // The parts are each `part` long, and start at `first`.
  Line(const isa::PodShape& group, int member, Axis axis, int first, int part)
      : axis_(axis),
        wraps_(group.wraps),
        members_(group.Length(axis)),
        own_(group.Position(member, axis)),
        first_(first),
        part_(part) {}

  int own_place() const { return first_ + (own_ * part_); }

  Phase Gather() const {
    Phase phase = {.lane = static_cast<int>(axis_)};
    for (int hop = 1; hop <= (wraps_ ? members_ / 2 : members_ - 1); ++hop) {
      Round& round = phase.rounds.emplace_back(Halves(hop) ? part_ / 2 : part_);
      for (const int way : {1, -1}) {
        const isa::Link onward = way == 1 ? Forward(axis_) : Backward(axis_);
        round.sent[static_cast<size_t>(onward)] = Gathered(own_, way, hop);
        round.received[static_cast<size_t>(Opposite(onward))] = Gathered(own_ - way, way, hop);
      }
    }
    return phase;
  }

  Phase Reduce() const {
    Phase phase = Gather();
    phase.combines = true;
    std::ranges::reverse(phase.rounds);
    for (Round& round : phase.rounds) std::swap(round.sent, round.received);
    return phase;
  }

 private:
  bool Halves(int hop) const { return wraps_ && 2 * hop == members_; }
  bool Exists(int position) const { return wraps_ || (position >= 0 && position < members_); }

  // The place of what `sender` passes on, one way, for a part's hop with this number.
  std::optional<int> Gathered(int sender, int way, int hop) const {
    const int owner = sender - (way * (hop - 1));
    if (!Exists(owner) || !Exists(sender + way)) return std::nullopt;
    return first_ + ((owner + members_) % members_ * part_) + (Halves(hop) && way == -1 ? part_ / 2 : 0);
  }

  Axis axis_;
  bool wraps_;
  int members_;
  int own_;
  int first_;
  int part_;
};

}  // namespace

Route RingRoute(const graph::Collective& collective, int member, Axis first_axis) {
  const isa::PodShape group = collective.group.shape();
  const Axis second_axis = first_axis == Axis::kX ? Axis::kY : Axis::kX;
  const int inner = group.Length(second_axis);
  const Line first(group, member, first_axis, 0, kHalves * inner);
  const Line second(group, member, second_axis, first.own_place(), kHalves);
  const bool reduces = collective.reduces();
  const bool gathers = collective.op != graph::CollectiveOp::kReduceScatter;

  const auto row_step = [&](Axis axis) { return axis == Axis::kX ? group.y : 1; };
  const Blocks all = {0, 0, {inner, group.Length(first_axis)}, {row_step(second_axis), row_step(first_axis)}};
  const Blocks own = {second.own_place(), 0};
  Route route = {
      .length = kHalves * group.chips(), .loads = {reduces ? all : own}, .stores = {gathers ? all : own}};
  if (reduces) route.phases = {first.Reduce(), second.Reduce()};
  if (gathers) route.phases.insert(route.phases.end(), {second.Gather(), first.Gather()});
  std::erase_if(route.phases, [](const Phase& phase) { return phase.rounds.empty(); });
  return route;
}

double ShareOfXFirst(const isa::PodShape& group) {
  if (group.x == 1 || group.y == 1) return 0.5;  // The two routes are the same.
  // What an axis's links carry of all that enters it. The second axis gets only the first one's part.
  const double x = 1 - (1.0 / group.x), y = 1 - (1.0 / group.y);
  const double excess_of_x_first = x - (y / group.x), excess_of_y_first = y - (x / group.y);
  return excess_of_y_first / (excess_of_x_first + excess_of_y_first);
}

}  // namespace vtpu::compiler
