#include "sim/hbm/memory_description.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "sw/support/error.h"

namespace vtpu {
namespace {

TEST(MemoryDescriptionTest, TheExampleIsTheDefault) {
  EXPECT_TRUE(LoadMemoryDescription(EXAMPLE_MEMORY_FILE) == MemoryDescription());
  EXPECT_EQ(MemoryDescription().capacity(), uint64_t{8} << 30);
}

TEST(MemoryDescriptionTest, IdealIsANameAndAnythingElseIsAFile) {
  EXPECT_TRUE(LoadMemoryDescription("ideal").ideal);
  EXPECT_THROW(LoadMemoryDescription("no-such-file.toml"), InputError);
}

TEST(MemoryDescriptionTest, TakesAPartialFileFromWindows) {
  const MemoryDescription memory = ParseMemoryDescription(
      "\xEF\xBB\xBF[clock]\r\nchip_mhz = 62.5\r\n[size]\r\nchannels = 2\r\n[timing]\r\ncl = 20\r\n",
      "m.toml");
  EXPECT_TRUE(memory == MemoryDescription({.chip_clock_mhz = 62.5, .channels = 2, .timing = {.cl = 20}}));
  EXPECT_EQ(memory.chip_period_ps(), 16'000);
}

TEST(MemoryDescriptionTest, ErrorsGiveTheLineAndTheCause) {
  const std::pair<const char*, const char*> cases[] = {
      {"[size]\nchanels = 4", "m.toml:2: unknown key 'chanels'; expected one of channels, bank_groups"},
      {"\n[timings]", "m.toml:2: unknown key 'timings'; expected one of clock, size, timing"},
      {"channels = 4", "m.toml:1: 'channels' must come under [clock], [size] or [timing]"},
      {"[size]\nchannels = 3", "m.toml:2: channels must be a power of two, not 3"},
      {"[size]\n\nchannels = 0", "m.toml:3: channels must be from 1 to 256, not 0"},
      {"[timing]\ncl = 1.5", "m.toml:2: cl must be a whole number"},
      {"[clock]\nchip_mhz = nan", "m.toml:2: chip_mhz must be a number from 1 to 10000"},
      {"[clock]\nmemory_mhz = 'fast'", "m.toml:2: memory_mhz must be a number"},
      {"[timing]\nrefi = 200", "m.toml:2: refi is 200, but must be over"},
      {"[timing]\nrfc = 5000", "m.toml:1: refi is 3900, but must be over"},
      {"[size]\nrows = = 4", "m.toml:2: "},
  };
  for (const auto& bad : cases) {
    EXPECT_THAT([&] { ParseMemoryDescription(bad.first, "m.toml"); },
                testing::ThrowsMessage<InputError>(testing::StartsWith(bad.second)));
  }
}

}  // namespace
}  // namespace vtpu
