// The simulated presets have clock gates, and synthesis leaves them out. So they must not change any cycle.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <optional>

#include "tests/random/programs.h"
#include "tests/rtl/chips.h"

namespace vtpu {
namespace {

using random_programs::TestProgram;

void RunToItsEnd(Device& device, const TestProgram& program, std::vector<std::byte>& window_after) {
  const DeviceBuffer window = device.Upload(program.window);
  const DeviceBuffer code = device.Upload(std::as_bytes(std::span(program.words)));
  device.Launch(code, window, program.argument);
  device.Wait();
  window_after.resize(program.window.size());
  device.Read(window, 0, window_after);
}

TEST(ClockGatesTest, ChangeNoResultAndNoCount) {
  for (uint32_t seed = 0; seed < 16 && !HasFailure(); ++seed) {
    SCOPED_TRACE(fmt::format("seed {}", seed));
    const sim::PlatformOptions options = {
        .bus = {.delay_seed = seed % 2 == 0 ? std::optional(seed) : std::nullopt}, .state_seed = seed};
    Device plain = OpenRtl("odd", options);
    Device gated = OpenRtl("gated", options);
    const TestProgram program = random_programs::LegalProgram(plain.chip(), seed, {.looped_links = true});
    std::vector<std::byte> expected, actual;
    RunToItsEnd(plain, program, expected);
    RunToItsEnd(gated, program, actual);
    EXPECT_EQ(actual, expected);
    EXPECT_EQ(gated.ReadCounters().cycles, plain.ReadCounters().cycles);
    EXPECT_EQ(gated.ReadCounters().units, plain.ReadCounters().units);
    EXPECT_EQ(gated.marks(), plain.marks());
  }
}

}  // namespace
}  // namespace vtpu
