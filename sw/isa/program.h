// A program with all that a host needs to run it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "sw/isa/chip_config.h"
#include "sw/tensor/quantization.h"
#include "sw/tensor/type.h"

namespace vtpu::isa {

// Constant data that the host puts in the memory window before the first run.
struct Segment {
  int64_t offset = 0;
  std::vector<std::byte> bytes;

  bool operator==(const Segment&) const = default;
};

// An input or an output: a dense tensor in the memory window.
struct Port {
  std::string name;
  TensorType type;
  int64_t offset = 0;
  std::optional<Quantization> quantization;

  bool operator==(const Port&) const = default;
};

struct Layer {
  std::string name;
  std::string op;  // The operator, as the model calls it.
  int64_t macs = 0;
  int64_t memory_bytes = 0;
  // The unit whose mark ends the layer: a unit's n-th mark belongs to the n-th layer that names it.
  // A layer with no work of its own has none.
  std::optional<Unit> marked_by;
  // The program's words that do its work. No word belongs to two layers.
  int64_t first_word = 0;
  int64_t words = 0;

  bool operator==(const Layer&) const = default;
};

struct Program {
  ChipConfig chip;
  std::vector<uint64_t> words;
  std::vector<Segment> data;
  int64_t window_bytes = 0;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  std::vector<Layer> layers;
  int64_t macs = 0;
  std::string front_end;  // Where it came from, such as "tflite", "onnx" or "assembly".

  bool operator==(const Program&) const = default;
};

// Throws InputError unless the chip can address all words and the window, all data, inputs and outputs lie
// within the window, no two inputs or two outputs share a name, and the layers' words exist and are their
// own.
void Validate(const Program& program);

// The position of the layer that has this word. A compiled program's final `halt` is in none.
std::optional<size_t> LayerOfWord(std::span<const Layer> layers, int64_t word);

}  // namespace vtpu::isa
