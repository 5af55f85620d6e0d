#include "sw/isa/program.h"

#include <cmath>
#include <map>
#include <set>

#include "sw/support/error.h"
#include "sw/tensor/size_limits.h"

namespace vtpu::isa {
namespace {

void RequireInWindow(const Program& program, const std::string& what, int64_t offset, int64_t bytes) {
  if (offset < 0 || offset > program.window_bytes || bytes > program.window_bytes - offset) {
    throw InputError("{} takes {} bytes at offset {}, but the memory window has {}", what, bytes, offset,
                     program.window_bytes);
  }
}

void RequireCount(std::string_view what, int64_t count) {
  if (count < 0) throw InputError("{} is {}, and cannot be negative", what, count);
}

void ValidatePorts(const Program& program, std::string_view kind, const std::vector<Port>& ports) {
  std::set<std::string_view> names;
  for (const Port& port : ports) {
    if (!names.insert(port.name).second) throw InputError("two {}s are called '{}'", kind, port.name);
    const std::string what = fmt::format("{} '{}'", kind, port.name);
    RequireWithinLimits(what, port.type);
    if (port.quantization && std::isnan(port.quantization->scale))
      throw InputError("the scale of {} is NaN", what);
    RequireInWindow(program, what, port.offset, port.type.num_bytes());
  }
}

void ValidateLayers(const Program& program) {
  std::multimap<int64_t, const Layer*> by_first_word;
  for (const Layer& layer : program.layers) {
    if (layer.first_word < 0 || layer.words < 0 ||
        layer.words > std::ssize(program.words) - layer.first_word) {
      throw InputError("the layer '{}' takes {} words from word {}, but the program has {}", layer.name,
                       layer.words, layer.first_word, program.words.size());
    }
    RequireCount("a layer's macs", layer.macs);
    RequireCount("a layer's memory_bytes", layer.memory_bytes);
    if (layer.words > 0) by_first_word.emplace(layer.first_word, &layer);
  }
  const Layer* previous = nullptr;
  for (const auto& [word, layer] : by_first_word) {
    if (previous && word < previous->first_word + previous->words) {
      throw InputError("word {} is in the layers '{}' and '{}'", word, previous->name, layer->name);
    }
    previous = layer;
  }
}

}  // namespace

void Validate(const Program& program) {
  ChipConfig::Visit(program.chip, [](Member member, int64_t value) { RequireCount(member.name, value); });
  RequireCount("macs", program.macs);
  if (program.words.size() >= size_t{1} << kProgramBits) {
    throw InputError("the program has {} words, but the chip takes fewer than 2^{}", program.words.size(),
                     kProgramBits);
  }
  if (program.window_bytes < 0 || program.window_bytes > UINT32_MAX) {
    throw InputError("the program needs {} bytes of memory, but the chip addresses less than 4 GiB",
                     program.window_bytes);
  }
  for (const Segment& segment : program.data) {
    RequireInWindow(program, "constant data", segment.offset, std::ssize(segment.bytes));
  }
  ValidatePorts(program, "input", program.inputs);
  ValidatePorts(program, "output", program.outputs);
  ValidateLayers(program);
}

std::optional<size_t> LayerOfWord(std::span<const Layer> layers, int64_t word) {
  for (size_t i = 0; i < layers.size(); ++i) {
    if (word >= layers[i].first_word && word - layers[i].first_word < layers[i].words) return i;
  }
  return std::nullopt;
}

}  // namespace vtpu::isa
