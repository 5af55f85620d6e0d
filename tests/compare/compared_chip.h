#pragma once

#include <string>

#include "sw/compare/comparer.h"
#include "sw/compare/read_contents.h"
#include "sw/isa/assembler.h"
#include "tests/random/programs.h"
#include "tests/rtl/chips.h"

namespace vtpu::compare {

// An RTL device that a comparer watches.
class ComparedChip {
 public:
  explicit ComparedChip(const std::string& chip, const sim::PlatformOptions& options = {})
      : comparer_(MakeComparer(chip, options)), device_(OpenRtl(chip, Watched(options))) {}

  const isa::ChipConfig& chip() const { return device_.chip(); }
  const Comparer& comparer() const { return comparer_; }

  isa::Program Assemble(std::string_view source) const { return isa::Assemble(source, "test.s", chip()); }

  static random_programs::TestProgram Flatten(const isa::Program& program) {
    random_programs::TestProgram flat = {program.words, std::vector<std::byte>(program.window_bytes)};
    for (const isa::Segment& data : program.data)
      std::ranges::copy(data.bytes, flat.window.begin() + data.offset);
    return flat;
  }

  void Run(const random_programs::TestProgram& program, const Deadline& deadline = {}) {
    Run(program, program, deadline);
  }
  void Run(std::string_view source, const Deadline& deadline = {}) {
    Run(Flatten(Assemble(source)), deadline);
  }

  // As if the code and the data were changed on their way into the chip. The window is at device address 0.
  void Run(const random_programs::TestProgram& sent, const random_programs::TestProgram& arrived,
           const Deadline& deadline = {}) {
    const DeviceBuffer window = device_.Upload(arrived.window);
    const DeviceBuffer code = device_.Upload(std::as_bytes(std::span(arrived.words)));
    comparer_.OnHostWrite(window.address(), sent.window);
    comparer_.OnHostWrite(code.address(), std::as_bytes(std::span(sent.words)));
    device_.Launch(code, window, arrived.argument);
    device_.Wait(deadline);
  }

  // Empty if there is none.
  std::string DifferenceIn(const isa::Program& program) const {
    const std::optional<Difference>& difference = comparer_.difference();
    return difference ? Describe(*difference, program) : "";
  }
  std::string DifferenceIn(const std::vector<uint64_t>& words = {}) const {
    return DifferenceIn(isa::Program{.chip = chip(), .words = words});
  }

 private:
  static Comparer MakeComparer(const std::string& chip, const sim::PlatformOptions& options) {
    Device twin = OpenRtl(chip, {.state_seed = options.state_seed});
    return {twin.chip(), options.state_seed ? ReadContents(twin) : reference::Contents(twin.chip())};
  }

  sim::PlatformOptions Watched(sim::PlatformOptions options) {
    options.watchers.observers.push_back(&comparer_);
    return options;
  }

  Comparer comparer_;
  Device device_;
};

}  // namespace vtpu::compare
