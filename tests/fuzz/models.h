// What the two importers' targets share.
#pragma once

#include <zlib.h>

#include "sw/compiler/compiler.h"
#include "sw/import/import.h"
#include "tests/fuzz/target.h"

namespace vtpu::fuzz {

// Compiling takes far longer than importing, so only small graphs go on to it, and of those one in sixteen.
// The input's checksum chooses, so that a fault can be repeated.
inline void ImportAndCompile(std::span<const std::byte> input, const auto& import) {
  constexpr int64_t kMostSteps = 1 << 20;
  constexpr size_t kMostNodes = 300;
  const uint32_t checksum = crc32_z(0, reinterpret_cast<const Bytef*>(input.data()), input.size());
  const isa::ChipConfig chip = isa::Preset(std::array{"tiny", "edge", "tangnano20k"}[checksum % 3]);
  const graph::Graph graph = import(input, ImportOptions{.floating_point = chip.floating_point});
  if (checksum % 16 != 0 || graph.nodes().size() > kMostNodes) return;
  int64_t steps = 0;
  for (const graph::Node& node : graph.nodes()) steps += NumElements(Loops(node));
  if (steps <= kMostSteps) Compile(graph, chip, {});
}

}  // namespace vtpu::fuzz
