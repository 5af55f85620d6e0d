// Gives a target the inputs that are kept in INPUTS. Each has a line in outcomes.txt: its name, and then
// `accepted` or a part of the message that refuses it.
#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <fstream>

#include "sw/support/error.h"
#include "sw/support/file.h"
#include "tests/fuzz/target.h"

namespace vtpu::fuzz {
namespace {

std::string OutcomeOf(const Bytes& input) {
  try {
    Read(input);
    return "accepted";
  } catch (const Error& error) {
    return error.what();
  }
}

TEST(SUITE, KeptInputsHaveTheirOutcomes) {
  const std::filesystem::path folder = INPUTS;
  std::ifstream outcomes(folder / "outcomes.txt");
  int64_t listed = 0;
  for (std::string name, outcome; std::getline(outcomes >> name >> std::ws, outcome); ++listed) {
    EXPECT_THAT(OutcomeOf(ReadFile(folder / name)), testing::HasSubstr(outcome)) << name;
  }
  EXPECT_GT(listed, 0);
  EXPECT_EQ(listed + 1, std::distance(std::filesystem::directory_iterator(folder), {}));
}

}  // namespace
}  // namespace vtpu::fuzz
