// How an instruction stops the machine.
#pragma once

#include <fmt/core.h>

#include <string_view>
#include <utility>

#include "sw/isa/chip_config.h"
#include "sw/reference/report.h"
#include "sw/support/error.h"

namespace vtpu::reference {

// A fault. The machine catches it, and adds the unit and the word.
class Trap : public Error {
 public:
  template <typename... Args>
  Trap(isa::Fault cause, fmt::format_string<Args...> reason, Args&&... args)
      : Error(reason, std::forward<Args>(args)...), cause_(cause) {}

  Trap On(isa::Link link) && {
    link_ = link;
    return std::move(*this);
  }

  isa::Fault cause() const { return cause_; }
  isa::Link link() const { return link_; }

 private:
  isa::Fault cause_;
  isa::Link link_ = {};
};

class RaceFound : public Error {
 public:
  explicit RaceFound(const Race& race) : Error("{}", ToString(race)), race_(race) {}

  const Race& race() const { return race_; }

 private:
  Race race_;
};

inline void Require(bool allowed, std::string_view rule) {
  if (!allowed) throw Trap(isa::Fault::kOperand, "{}", rule);
}

inline void RequireWithin(std::string_view operand, int64_t value, int64_t least, int64_t most) {
  if (value < least || value > most) {
    throw Trap(isa::Fault::kOperand, "{} is {}, but must be from {} to {}", operand, value, least, most);
  }
}

inline void RequireFloatingPoint(const isa::ChipConfig& chip, bool needed) {
  Require(chip.floating_point || !needed, "this chip has no floating point");
}

}  // namespace vtpu::reference
