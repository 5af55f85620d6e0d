#include "sw/isa/pod_shape.h"

#include <algorithm>
#include <charconv>

#include "sw/support/error.h"

namespace vtpu::isa {

int PodShape::At(int chip, Axis axis, int position) const {
  return chip + (position - Position(chip, axis)) * (axis == Axis::kX ? y : 1);
}

std::optional<int> PodShape::Neighbour(int chip, Link link) const {
  const Axis axis = link == Link::kEast || link == Link::kWest ? Axis::kX : Axis::kY;
  const int length = Length(axis);
  const int position = Position(chip, axis) + (link == Forward(axis) ? 1 : -1);
  if (length == 1 || (!wraps && (position < 0 || position == length))) return std::nullopt;
  return At(chip, axis, (position + length) % length);
}

void Validate(const PodShape& shape) {
  if (std::min(shape.x, shape.y) < 1 || std::max(shape.x, shape.y) > PodShape::kLongestAxis) {
    throw InputError("a pod has from 1 to {} chips along each axis, not {}x{}", PodShape::kLongestAxis,
                     shape.x, shape.y);
  }
}

void RequireLinks(const PodShape& shape, const ChipConfig& chip) {
  if (shape.chips() == 1 || chip.link_bytes != 0) return;
  throw InputError("the chip '{}' has no links, so it cannot be in a pod", chip.name);
}

PodShape ParsePodShape(std::string_view text) {
  const auto number = [&](std::string_view digits) {
    int value = 0;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), value);
    if (error != std::errc{} || end != digits.end()) {
      throw InputError("a pod's shape is written like 4x2, or 8 for a ring, not '{}'", text);
    }
    return value;
  };
  const size_t cross = text.find_first_of("xX");
  const PodShape shape = {number(text.substr(0, cross)),
                          cross == text.npos ? 1 : number(text.substr(cross + 1))};
  Validate(shape);
  return shape;
}

std::string ToString(const PodShape& shape) {
  const char* const wrapped = shape.x == 1 || shape.y == 1 ? "ring" : "torus";
  return fmt::format("{}x{} {}", shape.x, shape.y, shape.wraps ? wrapped : "mesh");
}

std::string ChipName(const PodShape& shape, int chip) {
  return fmt::format("chip {} ({}, {})", chip, shape.Position(chip, Axis::kX),
                     shape.Position(chip, Axis::kY));
}

}  // namespace vtpu::isa
