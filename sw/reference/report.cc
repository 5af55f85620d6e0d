#include "sw/reference/report.h"

#include <fmt/core.h>

#include <array>

namespace vtpu::reference {
namespace {

std::string Describe(const Access& access) {
  return fmt::format("{} by {} at word {}", access.writes ? "written" : "read", Name(access.unit),
                     access.word);
}

}  // namespace

std::string ToString(const Fault& fault) {
  return fmt::format("{} fault in {} at word {}: {}", Name(fault.cause), Name(fault.unit), fault.word,
                     fault.reason);
}

std::string ToString(const Race& race) {
  constexpr std::array kPlaces = {"buffer byte", "accumulator row", "window byte"};
  return fmt::format("{} {} is {} and {}", kPlaces[static_cast<int>(race.space)], race.address,
                     Describe(race.first), Describe(race.second));
}

}  // namespace vtpu::reference
