// Moves the part of an operand that a tile touches between device memory and the buffer.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "sw/compiler/emit/tile.h"
#include "sw/compiler/emit/word_stream.h"
#include "sw/compiler/plan/tiling.h"
#include "sw/isa/program.h"

namespace vtpu::compiler {

// What has been emitted so far.
struct Emission {
  WordStream words;
  isa::Segment constants;  // Tiles of constants, in the order of their first use.
  // Where each of those is in the memory window, by its value and the shape that it is a box of.
  std::map<std::tuple<ValueId, Shape, Box>, int64_t> constant_offsets;
  int64_t copied_bytes = 0;
};

// One operand of one kernel.
class Stage {
 public:
  // The ring's slots start at `address`. The kernels that write and read a piped value each go round the same
  // ring, and meet its blocks in the same order.
  Stage(const Kernel& kernel, const Operand& operand, const Value& value, Home home, Ring ring,
        int64_t address, Emission& emission);

  // Loads what the tile reads, unless the buffer has it already.
  Window Read(const Box& tile);
  // Makes room for what the tile writes, unless it has room already.
  Window Reserve(const Box& tile);
  // Stores what the tile has written, or the block that it completes.
  void Write(const Box& tile);

 private:
  Box Touched(const Box& tile) const;
  // True if the box needed a slot.
  bool Admit(const Box& box);
  Window WindowOf(const Box& box) const;
  int64_t ConstantOffset(const Box& box);
  template <typename Copy>
  void EmitCopies(const Box& box, const Shape& shape, int64_t memory, int64_t buffer);

  const Kernel& kernel_;
  const Operand& operand_;
  const Value& value_;
  Home home_;
  Ring ring_;
  int64_t address_;
  Emission& emission_;
  std::vector<Box> slots_;
  int64_t admitted_ = 0;
  std::map<Box, int64_t> addresses_;  // Of the boxes that are in the buffer.
};

}  // namespace vtpu::compiler
