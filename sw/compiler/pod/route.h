// How a slice of a collective's data crosses the links, as one chip sees it.
//
// A slice has the same columns of each member's row, and those of one row are a block. Places and lengths
// count half blocks, so a route serves slices of any width.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "sw/graph/node.h"
#include "sw/isa/instruction.h"

namespace vtpu::compiler {

inline constexpr int kHalves = 2;  // In a block.

template <typename T>
using ByLink = std::array<T, isa::kLinks.size()>;

// Each link carries at most one run each way. Every chip has the same rounds, of the same lengths.
struct Round {
  int length = 0;
  ByLink<std::optional<int>> sent;
  ByLink<std::optional<int>> received;
};

struct Phase {
  // Phases in different lanes use different links.
  int lane = 0;
  // What is received lands in scratch space, and is then combined with what is in its place.
  bool combines = false;
  std::vector<Round> rounds;
};

// Blocks that follow each other from `place` on, and the rows in memory that they are.
struct Blocks {
  int place = 0;
  std::optional<int> row;  // None for zeros.
  std::array<int, 2> counts = {1, 1};
  std::array<int, 2> row_steps = {1, 0};
};

struct Route {
  int length = 0;  // Of all its places, on the chip that needs the most.
  std::vector<Blocks> loads;
  std::vector<Phase> phases;
  std::vector<Blocks> stores;
};

// An all-reduce, a reduce-scatter or an all-gather, along one axis after the other.
Route RingRoute(const graph::Collective& collective, int member, isa::Axis first_axis);
// The share of the data that should take x first, for the links of both axes to be equally busy.
double ShareOfXFirst(const isa::PodShape& group);

// An all-to-all or a permute, in which each half block finds its own way. There is one for each member.
std::vector<Route> DirectRoutes(const graph::Collective& collective);

}  // namespace vtpu::compiler
