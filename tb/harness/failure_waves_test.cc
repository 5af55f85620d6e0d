#include "tb/harness/failure_waves.h"

#include <gmock/gmock.h>

#include "Vtb_storage_tiny.h"
#include "sim/trace/wave_reader.h"
#include "tb/harness/harness.h"

namespace vtpu::tb {
namespace {

// The second of three benches fails, in its cycle 9.
TEST(FailureWaves, DISABLED_Example) {
  for (uint32_t seed = 1; seed <= 3; ++seed) {
    Harness harness(seed);
    Vtb_storage_tiny& pins = harness.Load<Vtb_storage_tiny>();
    for (auto& valid : std::span(&pins.in_valid_i[0], 3)) valid = 0;
    pins.write_data_i = seed;
    harness.Reset();
    harness.Run(6);
    EXPECT_NE(seed, 2);
  }
}

TEST(FailureWaves, ShowTheBenchThatFailed) {
  const std::string wave = "waves/FailureWaves.DISABLED_Example.fst";
  EXPECT_THAT(RunTestAlone("FailureWaves.DISABLED_Example"), testing::HasSubstr("gtkwave " + wave));
  sim::WaveReader reader(wave);
  EXPECT_EQ(reader.last_cycle(), 9);
  EXPECT_EQ(std::stoul(reader.BitsAt("TOP.write_data_i", 9), nullptr, 2), 2);
  EXPECT_EQ(reader.BitsAt("TOP.rst_ni", 3), "0");
  EXPECT_EQ(reader.BitsAt("TOP.rst_ni", 4), "1");
  std::filesystem::remove(wave);
}

}  // namespace
}  // namespace vtpu::tb
