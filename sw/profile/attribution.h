// Gives each cycle one cause, from the MXU's point of view: either it takes a row, or something keeps it
// from doing so.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "sim/trace/observer.h"
#include "sw/isa/program.h"

namespace vtpu::profile {

enum class Cause : uint8_t {
  kUseful,
  kPadding,
  kWeights,
  kInputs,
  kVector,
  kTranspose,
  kActivate,
  kOutputs,
  kLinks,
  kBanks,
  kPipeline,
  kSequencer,
};

struct CauseText {
  std::string_view key;  // In the JSON report.
  std::string_view label;
  std::string_view meaning;
};

inline constexpr auto kCauses = std::to_array<CauseText>({
    {"useful", "Useful", "The MXU does the model's multiply-accumulates"},
    {"padding", "Padding", "The MXU takes a row, but these cells have none of the model's work"},
    {"weights", "Weights", "The MXU waits for weights, from memory or on their way into the array"},
    {"inputs", "Inputs", "The chip waits for inputs or biases from memory"},
    {"vector", "Vector unit", "The MXU waits while the vector unit works"},
    {"transpose", "Transposer", "The MXU waits while the transposer works"},
    {"activate", "Activation", "The MXU waits while the activation stage drains sums"},
    {"outputs", "Outputs", "The chip waits for results to be stored in memory"},
    {"links", "Links", "The chip exchanges data with its neighbours, or waits for them"},
    {"banks", "Bank conflicts", "The MXU waits for a bank of the buffer or of the accumulators"},
    {"pipeline", "Fill and drain", "The MXU takes operands, or rows cross the array with none behind them"},
    {"sequencer", "Sequencer", "No unit has work: the sequencer starts, fetches, computes or halts"},
});

constexpr const CauseText& TextOf(Cause cause) { return kCauses[static_cast<size_t>(cause)]; }

struct Blame {
  Cause cause;
  // The end of the chain of waits, and what it was doing.
  isa::Unit unit;
  isa::Activity activity;
};

class Attribution {
 public:
  explicit Attribution(const isa::Program& program);

  void Restart();
  void Start(isa::Unit unit, uint32_t word);
  void Finish(isa::Unit unit);

  // Call it once for every cycle. All rows are kUseful here: only a layer's totals tell padding from them.
  Blame Judge(const sim::ChipState& state);

 private:
  // Those of the units that a search has not yet seen are in `unseen`.
  std::optional<Blame> Follow(const sim::ChipState& state, isa::Unit unit, bool for_weights,
                              unsigned& unseen) const;
  std::optional<Blame> FollowAny(const sim::ChipState& state, unsigned units, bool for_weights,
                                 unsigned& unseen) const;
  Cause CauseOfWork(isa::Unit unit, bool for_weights) const;

  uint64_t array_;
  std::vector<uint16_t> awaited_by_;  // For a load's word, the units that learn first that it has finished.
  std::deque<uint32_t> loads_;        // The words of those under way.
  uint64_t cycles_without_tile_ = 0;
};

}  // namespace vtpu::profile
