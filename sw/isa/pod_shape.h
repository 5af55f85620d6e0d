// How the chips of a pod are joined. Chip `at_x * y + at_y` stands at (at_x, at_y).
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sw/isa/chip_config.h"

namespace vtpu::isa {

enum class Axis : uint8_t { kX, kY };

// The link to the next chip along the axis, and that to the one before.
constexpr Link Forward(Axis axis) { return axis == Axis::kX ? Link::kEast : Link::kNorth; }
constexpr Link Backward(Axis axis) { return axis == Axis::kX ? Link::kWest : Link::kSouth; }

// What the neighbour calls the link.
constexpr Link Opposite(Link link) { return static_cast<Link>(static_cast<int>(link) ^ 1); }

struct PodShape {
  // No way across such a pod has more hops than the links can count, when they look for a deadlock.
  static constexpr int kLongestAxis = 256;

  int x = 1;
  int y = 1;
  // A torus, or with one axis a ring. Two chips along an axis then share two links. Otherwise a mesh.
  bool wraps = true;

  int chips() const { return x * y; }
  int Length(Axis axis) const { return axis == Axis::kX ? x : y; }
  int Position(int chip, Axis axis) const { return axis == Axis::kX ? chip / y : chip % y; }
  // The chip that differs from this one only in its position along the axis.
  int At(int chip, Axis axis, int position) const;
  std::optional<int> Neighbour(int chip, Link link) const;

  bool operator==(const PodShape&) const = default;
};

// The chips that work together: all of a pod, or those of each line along one axis.
struct ChipGroup {
  PodShape pod;
  std::optional<Axis> axis;

  // A group is a pod of its own, and a chip's number in it is its member.
  PodShape shape() const { return {axis == Axis::kY ? 1 : pod.x, axis == Axis::kX ? 1 : pod.y, pod.wraps}; }
  int members() const { return shape().chips(); }
  int MemberOf(int chip) const { return axis ? pod.Position(chip, *axis) : chip; }
  // That member of the group that `chip` is in.
  int ChipOf(int chip, int member) const { return axis ? pod.At(chip, *axis, member) : member; }
};

// Throws InputError unless each axis has from 1 to kLongestAxis chips.
void Validate(const PodShape& shape);

// Throws InputError if there are several chips, and they have no links.
void RequireLinks(const PodShape& shape, const ChipConfig& chip);

// Takes "4x2", or "8" for 8x1. Throws InputError.
PodShape ParsePodShape(std::string_view text);

// Such as "4x2 torus".
std::string ToString(const PodShape& shape);

// Such as "chip 5 (2, 1)".
std::string ChipName(const PodShape& shape, int chip);

}  // namespace vtpu::isa
