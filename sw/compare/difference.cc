#include "sw/compare/difference.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <span>

#include "sw/isa/disassembler.h"
#include "sw/support/printable.h"

namespace vtpu::compare {
namespace {

using isa::Space;

// What the program keeps at this offset in its window.
std::string Occupant(const isa::Program& program, int64_t offset) {
  for (const auto& [kind, ports] : {std::pair("output", &program.outputs), {"input", &program.inputs}}) {
    for (const isa::Port& port : *ports) {
      if (offset < port.offset || offset >= port.offset + port.type.num_bytes()) continue;
      Shape index = port.type.shape;
      int64_t element = (offset - port.offset) / SizeOf(port.type.dtype);
      for (size_t axis = index.size(); axis-- > 0; element /= port.type.shape[axis]) {
        index[axis] = element % port.type.shape[axis];
      }
      return fmt::format("element {} of the {} '{}'", ToString(index), kind, port.name);
    }
  }
  const auto holds = [&](const isa::Segment& data) {
    return offset >= data.offset && offset < data.offset + std::ssize(data.bytes);
  };
  return std::ranges::any_of(program.data, holds) ? "constant data" : "no input or output";
}

std::string PlaceText(const Place& place, const isa::Program& program) {
  if (place.space == Space::kBuffer) return fmt::format("buffer byte {}", place.address);
  if (place.space == Space::kMemory) {
    return fmt::format("window byte {} ({})", place.address, Occupant(program, place.address));
  }
  const uint32_t sum = place.address / sizeof(uint32_t);
  return fmt::format("accumulator row {}, column {}", sum / program.chip.array, sum % program.chip.array);
}

std::string ValueText(Space space, std::span<const std::byte> bytes) {
  if (space == Space::kAccumulators) {
    uint32_t sum = 0;
    std::memcpy(&sum, bytes.data(), sizeof sum);
    return fmt::format("{:#010x} ({}, or {:g} in FP32)", sum, static_cast<int32_t>(sum),
                       std::bit_cast<float>(sum));
  }
  constexpr size_t kMostShown = 16;
  const std::span shown(reinterpret_cast<const uint8_t*>(bytes.data()), std::min(bytes.size(), kMostShown));
  return fmt::format("{:02x}{}", fmt::join(shown, " "), shown.size() < bytes.size() ? " ..." : "");
}

}  // namespace

std::string Describe(const Difference& difference, const isa::Program& program) {
  std::string text = fmt::format("The RTL and the ISA model first differ at cycle {} of sample {}:\n",
                                 difference.cycle, difference.sample);
  const auto line = [&](std::string_view label, std::string_view value) {
    text += fmt::format("  {:<11}  {}\n", label, Printable(value));
  };
  if (const std::optional<size_t> layer = LayerOfWord(program.layers, difference.word)) {
    line("Layer", program.layers[*layer].name);
  }
  line("Unit", fmt::format("{}, at word {}", Name(difference.unit), difference.word));
  const std::string instruction = isa::InstructionText(program.words, difference.word);
  if (!instruction.empty()) line("Instruction", instruction);

  const bool same_place = difference.rtl.place && difference.rtl.place == difference.model.place;
  if (same_place) line("Address", PlaceText(*difference.rtl.place, program));
  for (const auto& [label, side] : {std::pair("RTL", &difference.rtl), {"ISA model", &difference.model}}) {
    std::string action = side->action;
    if (const std::optional<Place>& place = side->place) {
      action += " " + ValueText(place->space, side->bytes);
      if (!same_place) action += " to " + PlaceText(*place, program);
    }
    line(label, action);
  }
  if (!difference.race.empty()) line("Race", difference.race);
  if (!difference.race.empty() || difference.kind == Difference::Kind::kRace) {
    text += "The result of a program with a race is undefined, so mend the program first.\n";
  }
  return text;
}

}  // namespace vtpu::compare
