// Matches a function that refuses its input:  EXPECT_THAT([] { Parse(""); }, Refuses("is empty"));
#pragma once

#include <gmock/gmock.h>

#include <string>

#include "sw/support/error.h"

namespace vtpu {

inline auto Refuses(const std::string& part_of_message) {
  return testing::ThrowsMessage<InputError>(testing::HasSubstr(part_of_message));
}

}  // namespace vtpu
