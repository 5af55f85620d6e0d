#include "sim/trace/layer_tracker.h"

#include <utility>

namespace vtpu::sim {

LayerTracker::LayerTracker(std::vector<isa::Layer> layers) : layers_(std::move(layers)) {
  for (size_t i = 0; i < layers_.size(); ++i) {
    if (layers_[i].marked_by) marked_.push_back(i);
  }
}

void LayerTracker::Restart() {
  position_ = 0;
  unclaimed_marks_ = {};
}

void LayerTracker::Mark(isa::Unit unit) {
  ++unclaimed_marks_[static_cast<size_t>(unit)];
  // The last layer lasts to the end of the program.
  for (; position_ + 1 < marked_.size(); ++position_) {
    const isa::Unit marker = layers_[marked_[position_]].marked_by.value_or(unit);
    size_t& marks = unclaimed_marks_[static_cast<size_t>(marker)];
    if (marks == 0) return;
    --marks;
  }
}

std::optional<size_t> LayerTracker::current() const {
  if (marked_.empty()) return std::nullopt;
  return marked_[position_];
}

}  // namespace vtpu::sim
