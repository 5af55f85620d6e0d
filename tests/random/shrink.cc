#include "tests/random/programs.h"

namespace vtpu::random_programs {

Options Shrink(Options options, const std::function<bool(const Options&)>& fails) {
  const auto attempt = [&](const auto& change) {
    Options smaller = options;
    change(smaller);
    const bool still_fails = fails(smaller);
    if (still_fails) options = smaller;
    return still_fails;
  };
  // Most failures need only one step.
  for (int step = 0; step < options.length; ++step) {
    attempt([&](Options& smaller) {
      smaller.length = step + 1;
      for (int before = 0; before < step; ++before) smaller.skipped.insert(before);
    });
  }
  // A shorter program has the first steps of a longer, so the search can halve.
  for (int passing = -1; options.length - passing > 1;) {
    const int length = (passing + options.length) / 2;
    if (!attempt([&](Options& smaller) { smaller.length = length; })) passing = length;
  }
  for (int step = options.length - 2; step >= 0; --step) {
    attempt([&](Options& smaller) { smaller.skipped.insert(step); });
  }
  for (int unit = 0; unit < isa::kUnits; ++unit) {
    attempt([&](Options& smaller) { smaller.units &= ~(1 << unit); });
  }
  attempt([](Options& smaller) { smaller.overlap = false; });
  return options;
}

}  // namespace vtpu::random_programs
