#include <fmt/format.h>

#include <algorithm>

#include "sw/isa/disassembler.h"
#include "sw/isa/pod_shape.h"
#include "sw/reference/machine.h"
#include "sw/support/error.h"
#include "tests/random/programs.h"

namespace vtpu::random_programs {

Outcome RunOnModel(const isa::ChipConfig& chip, const TestProgram& program, uint64_t junk_seed,
                   int64_t most_work) {
  const reference::Launch launch = {.program_address = isa::kPageBytes,
                                    .program_words = static_cast<uint32_t>(program.words.size()),
                                    .window_address = 1U << 30,
                                    .window_bytes = static_cast<uint32_t>(program.window.size()),
                                    .argument = program.argument};
  reference::MachineOptions options = {.junk_seed = junk_seed};
  if (program.broken_from) options.memory_bytes = launch.window_address + *program.broken_from;
  std::array<reference::Wire, isa::kLinks.size()> wires;
  for (const isa::Link link : isa::kLinks) {
    options.links[static_cast<size_t>(link)] = {&wires[static_cast<size_t>(link)],
                                                &wires[static_cast<size_t>(Opposite(link))]};
  }
  SparseMemory memory;
  memory.Write(launch.program_address, std::as_bytes(std::span(program.words)));
  memory.Write(launch.window_address, program.window);

  reference::Machine machine(chip, memory, launch, options);
  if (machine.Run(most_work) == reference::State::kRunning) throw DeviceError("the program does not stop");
  Outcome outcome = {.window = program.window, .fault = machine.fault(), .race = machine.race()};
  memory.Read(launch.window_address, outcome.window);
  for (const isa::Unit unit : machine.TakeMarks()) ++outcome.marks[static_cast<int>(unit)];
  return outcome;
}

std::string Difference(const TestProgram& program, std::span<const std::byte> expected,
                       std::span<const std::byte> actual) {
  if (expected.size() != actual.size())
    return fmt::format("{} bytes, not {}", actual.size(), expected.size());
  const auto within = [&](int64_t offset, int64_t bytes) -> std::string {
    const auto wanted = expected.subspan(offset, bytes);
    const int64_t at = std::ranges::mismatch(wanted, actual.subspan(offset, bytes)).in1 - wanted.begin();
    if (at == bytes) return "";
    const auto show = [&](std::span<const std::byte> window) {
      const auto shown = window.subspan(offset + at, std::min<int64_t>(bytes - at, 16));
      return fmt::format("{:02x}", fmt::join(shown, " "));
    };
    return fmt::format("window byte {}: expected {}, got {}. It is byte {} of", offset + at, show(expected),
                       show(actual), at);
  };
  for (const Exhibit& exhibit : program.exhibits) {
    const std::string found = within(exhibit.offset, exhibit.bytes);
    if (!found.empty())
      return fmt::format("{} {}, after\n{}", found, exhibit.place, isa::ToString({exhibit.origin}));
  }
  const std::string found = within(0, std::ssize(expected));
  return found.empty() ? "" : found + " the window, where nothing is stored";
}

}  // namespace vtpu::random_programs
