#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <vector>

#include "sw/isa/program.h"

namespace vtpu::sim {

// Follows a running program's marks, and says which layer the present cycle belongs to. It splits the cycles
// just as LayerCycles() does afterwards.
class LayerTracker {
 public:
  explicit LayerTracker(std::vector<isa::Layer> layers);

  void Restart();
  void Mark(isa::Unit unit);

  // Nothing if no layer has a mark.
  std::optional<size_t> current() const;
  const std::vector<isa::Layer>& layers() const { return layers_; }

 private:
  std::vector<isa::Layer> layers_;
  std::vector<size_t> marked_;  // The layers that have marks.
  size_t position_ = 0;         // In `marked_`.
  std::array<size_t, isa::kNames<isa::Unit>.size()> unclaimed_marks_ = {};
};

}  // namespace vtpu::sim
