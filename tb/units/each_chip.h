#pragma once

#include <gtest/gtest.h>

#include <string>
#include <string_view>

#include "tb/units/unit_bench.h"

// Declares a suite whose tests run on each chip, which GetParam() names.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a name that is being declared.
#define VTPU_SUITE_ON_EACH_CHIP(Suite)                              \
  using Suite = testing::TestWithParam<std::string_view>;           \
  INSTANTIATE_TEST_SUITE_P(Bench, Suite, testing::ValuesIn(kChips), \
                           [](const auto& test) { return std::string(test.param); })
// NOLINTEND(bugprone-macro-parentheses)
