// The two ends of the port through which the activation stage reads the accumulators.
#pragma once

#include <cstdint>
#include <deque>
#include <set>
#include <span>
#include <utility>
#include <vector>

#include "tb/harness/harness.h"

namespace vtpu::tb {

struct DrainPins {
  uint8_t& valid;
  uint8_t& granted;
  uint32_t& row;
  std::span<uint32_t> sums;
};

// What both ends know: the sums of each row, and the rows that are on their way.
class DrainPort : public Agent {
 public:
  // From a grant to its sums.
  static constexpr int kLatency = 1;

  DrainPort(Harness& owner, DrainPins pins, const std::vector<uint32_t>& accumulators)
      : Agent(owner), pins_(pins), accumulators_(accumulators), stalls_(owner) {}

 protected:
  // Notes this cycle's grant, and returns whether there is one.
  bool Granted();
  bool IsDue() const { return !due_.empty() && due_.front().first == harness.cycle(); }
  std::span<const uint32_t> DueSums() const;

  DrainPins pins_;
  const std::vector<uint32_t>& accumulators_;
  Stalls stalls_;
  std::deque<std::pair<int64_t, uint32_t>> due_;  // Cycles and rows.
};

// Stands in for the accumulators. It grants at random, and gives junk in all other cycles.
class DrainModel : public DrainPort {
 public:
  using DrainPort::DrainPort;

  void Drive() override;
  void Sample() override { Granted(); }
};

// Stands in for the activation stage, and checks every row that it reads.
class DrainChecker : public DrainPort {
 public:
  using DrainPort::DrainPort;

  // The MXU is about to change these rows. While it does, the others are read at random.
  void Unsettle(uint32_t begin, uint32_t end);
  // The MXU has finished: reads all the rows that it has changed.
  void CheckChangedRows();

  void Drive() override;
  void Sample() override;

 private:
  std::set<uint32_t> settled_;
  std::set<uint32_t> changed_;
  bool checking_ = false;
};

}  // namespace vtpu::tb
