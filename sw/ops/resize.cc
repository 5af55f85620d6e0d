#include "sw/ops/resize.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "sw/ops/lanes.h"
#include "sw/ops/pick.h"
#include "sw/ops/shape.h"
#include "sw/support/error.h"
#include "sw/support/limits.h"

namespace vtpu::ops {
namespace {

void RequireEntries(Value x, int64_t axis, int64_t size) {
  if (size < 0 || (size > 0 && x.size(axis) == 0)) {
    throw InputError("axis {} of {} cannot be resized to {}", axis, ToString(x.shape()), size);
  }
  RequireListable(size);
}

// A place that misses an entry or a midpoint only by the rounding of the grid's numbers is on it.
double Place(const Grid& grid, int64_t i) {
  const double place = grid.first + (static_cast<double>(i) * grid.step);
  if (!(std::abs(place) < 0x1p31)) throw InputError("a resized entry cannot lie at {}", place);
  const double snapped = std::round(2 * place) / 2;
  return std::abs(place - snapped) < 1e-9 ? snapped : place;
}

double NearestEntry(double place, Nearest rule) {
  if (rule == Nearest::kTiesDown) return std::ceil(place - 0.5);
  if (rule == Nearest::kTiesUp) return std::floor(place + 0.5);
  return rule == Nearest::kFloor ? std::floor(place) : std::ceil(place);
}

double Weight(double distance, std::optional<double> cubic) {
  const double d = std::abs(distance);
  if (!cubic) return std::max(1 - d, 0.0);
  if (d <= 1) return (d - 1) * (((*cubic + 2) * d * d) - d - 1);
  return d < 2 ? *cubic * (d - 1) * (d - 2) * (d - 2) : 0;
}

// The taps of some entries of the result. Each entry has as many, and their indices are in range.
using Entries = std::vector<std::vector<Tap>>;

// Weights that were worked out for different places agree only so far.
bool IsSameWeight(double a, double b) { return std::abs(a - b) < 1e-9; }

Value WeightedSum(Value x, int64_t axis, const Entries& entries) {
  std::optional<Value> sum;
  for (size_t j = 0; !entries.empty() && j < entries[0].size(); ++j) {
    std::vector<int64_t> indices;
    std::vector<double> weights;
    for (const std::vector<Tap>& taps : entries) {
      indices.push_back(taps[j].index);
      weights.push_back(taps[j].weight);
    }
    const auto all_are = [&](double weight) {
      return std::ranges::all_of(weights, std::bind_front(IsSameWeight, weight));
    };
    if (all_are(0)) continue;
    const Value read = Widen(Pick(x, axis, indices));
    if (all_are(weights[0])) weights.resize(1);
    const Value factors = Along(Cast(Constant(x.graph(), weights), read.dtype()), axis, x.rank());
    sum = sum ? Fma(read, factors, *sum) : all_are(1) ? read : read * factors;
  }
  const TensorType type = {x.dtype(), Replaced(x.shape(), axis, {std::ssize(entries)})};
  return sum ? Cast(*sum, type.dtype) : Full(x.graph(), type, 0);
}

// Whether `next` has the weights of a run of entries, and indices one even step further.
bool Continues(const Entries& run, const std::vector<Tap>& next) {
  for (size_t j = 0; j < next.size(); ++j) {
    if (!IsSameWeight(next[j].weight, run[0][j].weight)) return false;
    if (run.size() > 1 && next[j].index - run.back()[j].index != run[1][j].index - run[0][j].index)
      return false;
  }
  return true;
}

// Deals the entries into `period` phases, and cuts each into runs. A run is one pass over plain views, with
// constants for weights. Gives nothing if there would be too many passes.
std::vector<std::vector<Entries>> RunsOfPhases(const Entries& entries, size_t period) {
  constexpr size_t kMaxRunsOfPhase = 5;  // The middle, and two entries at each end whose taps are clamped.
  std::vector<std::vector<Entries>> phases(period);
  // Copies of the last entry make the phases equally long.
  for (size_t i = 0; i < entries.size() || i % period != 0; ++i) {
    const std::vector<Tap>& entry = entries[std::min(i, entries.size() - 1)];
    std::vector<Entries>& runs = phases[i % period];
    if (runs.empty() || !Continues(runs.back(), entry)) runs.emplace_back();
    runs.back().push_back(entry);
    if (runs.size() > std::min(kMaxRunsOfPhase, entries.size() / period / 2)) return {};
  }
  return phases;
}

}  // namespace

Value Resample(Value x, int64_t axis, const std::vector<std::vector<Tap>>& taps) {
  constexpr size_t kMaxPeriod = 16;
  axis = ResolveAxis(axis, x.rank());
  RequireEntries(x, axis, std::ssize(taps));
  size_t most = 0;
  for (const std::vector<Tap>& of_entry : taps) most = std::max(most, of_entry.size());
  Entries entries = taps;
  for (std::vector<Tap>& of_entry : entries) {
    of_entry.resize(most, {of_entry.empty() ? 0 : of_entry.back().index, 0});
    for (auto& [index, weight] : of_entry) {
      if (!IsFloat(x.dtype()) && weight != std::trunc(weight)) {
        throw InputError("{} cannot be weighted by {}", ToString(x.dtype()), weight);
      }
      index = std::clamp<int64_t>(index, 0, x.size(axis) - 1);
    }
  }

  for (size_t period = 1; period <= std::min(kMaxPeriod, entries.size()); ++period) {
    std::vector<Value> phases;
    for (const std::vector<Entries>& runs : RunsOfPhases(entries, period)) {
      std::vector<Value> parts;
      parts.reserve(runs.size());
      for (const Entries& run : runs) parts.push_back(WeightedSum(x, axis, run));
      phases.push_back(Concat(parts, axis));
    }
    if (phases.empty()) continue;
    const Shape joined = Replaced(x.shape(), axis, {phases[0].size(axis) * std::ssize(phases)});
    return Slice(Reshape(Stack(phases, axis + 1), joined), axis, 0, std::ssize(taps));
  }
  return WeightedSum(x, axis, entries);
}

Grid HalfPixelGrid(int64_t size, double scale) { return {size, (0.5 / scale) - 0.5, 1 / scale}; }

Grid AsymmetricGrid(int64_t size, double scale) { return {size, 0, 1 / scale}; }

Grid AlignedCornersGrid(int64_t size, int64_t length) {
  return {size, 0, size > 1 ? static_cast<double>(length - 1) / static_cast<double>(size - 1) : 0};
}

Value ResizeNearest(Value x, int64_t axis, const Grid& grid, Nearest rule) {
  RequireEntries(x, axis, grid.size);
  std::vector<int64_t> indices(grid.size);
  for (int64_t i = 0; i < grid.size; ++i) {
    indices[i] = std::clamp<int64_t>(NearestEntry(Place(grid, i), rule), 0, x.size(axis) - 1);
  }
  return Pick(x, ResolveAxis(axis, x.rank()), indices);
}

Value Resize(Value x, int64_t axis, const Grid& grid, const Interpolation& interpolation) {
  RequireEntries(x, axis, grid.size);
  const double stretch = interpolation.antialias ? std::max(std::abs(grid.step), 1.0) : 1;
  const auto reach =
      static_cast<int64_t>(std::ceil((interpolation.cubic ? 2 : 1) * std::min(stretch, 0x1p60)));
  if (2 * reach > limits::kTapsOfAnEntry || 2 * reach * grid.size > limits::kListedEntries) {
    throw InputError("each of {} entries has {} taps, and the limits are {} for one and {} for all",
                     grid.size, 2 * reach, limits::kTapsOfAnEntry, limits::kListedEntries);
  }
  std::vector<std::vector<Tap>> taps(grid.size);
  for (int64_t i = 0; i < grid.size; ++i) {
    const double place = Place(grid, i);
    const auto below = static_cast<int64_t>(std::floor(place));
    double total = 0;
    for (int64_t index = below + 1 - reach; index <= below + reach; ++index) {
      const bool excluded = interpolation.exclude_outside && (index < 0 || index >= x.size(axis));
      taps[i].push_back(
          {index,
           excluded ? 0 : Weight((static_cast<double>(index) - place) / stretch, interpolation.cubic)});
      total += taps[i].back().weight;
    }
    for (Tap& tap : taps[i]) tap.weight /= total == 0 ? 1 : total;
  }
  return InFloat32(x, [&](Value wide) { return Resample(wide, axis, taps); });
}

}  // namespace vtpu::ops
