#include "sw/profile/attribution.h"

#include "sw/isa/instruction.h"

namespace vtpu::profile {
namespace {

using isa::Activity;
using isa::Bit;
using isa::Unit;

// Where several units could be blamed, those that compute come before the copies that overlap them.
constexpr std::array kOrder = {Unit::kVector,  Unit::kTranspose, Unit::kActivate,
                               Unit::kWeights, Unit::kReceive,   Unit::kSend,
                               Unit::kStore,   Unit::kLoad,      Unit::kSequencer};
constexpr unsigned kAllUnits = (1U << isa::kUnits) - 1;

const sim::UnitState& StateOf(const sim::ChipState& state, Unit unit) {
  return state.units[static_cast<size_t>(unit)];
}

bool Works(Activity activity) {
  return activity != Activity::kIdle && activity != Activity::kSemaphore && activity != Activity::kFifo;
}

}  // namespace

Attribution::Attribution(const isa::Program& program)
    : array_(program.chip.array), awaited_by_(program.words.size()) {
  // Loads finish in order, so one signal speaks for all the silent loads before it.
  uint16_t signals = 0;
  for (size_t i = program.words.size(); i-- > 0;) {
    const isa::Word word = isa::Word::Unpack(program.words[i]);
    if (word.unit != Unit::kLoad || (word.opcode != isa::Opcode::kRun && word.opcode != isa::Opcode::kSync)) {
      continue;
    }
    if (const int32_t own = isa::Control::Unpack(word.value).signals) signals = static_cast<uint16_t>(own);
    awaited_by_[i] = signals;
  }
}

void Attribution::Restart() {
  loads_.clear();
  cycles_without_tile_ = 0;
}

void Attribution::Start(Unit unit, uint32_t word) {
  if (unit == Unit::kLoad) loads_.push_back(word);
}

void Attribution::Finish(Unit unit) {
  if (unit == Unit::kLoad && !loads_.empty()) loads_.pop_front();
}

Blame Attribution::Judge(const sim::ChipState& state) {
  const auto [activity, waits_for] = StateOf(state, Unit::kMatrix);
  const auto own = [doing = activity](Cause cause) { return Blame{cause, Unit::kMatrix, doing}; };
  cycles_without_tile_ = activity == Activity::kFifo ? cycles_without_tile_ + 1 : 0;
  unsigned unseen = kAllUnits & ~Bit(Unit::kMatrix);
  std::optional<Blame> blame;
  switch (activity) {
    case Activity::kBusy:
      return own(Cause::kUseful);
    case Activity::kBuffer:
    case Activity::kMemory:
      return own(Cause::kBanks);
    case Activity::kSetup:
      // While the array drains, the next instruction would have begun if it had its signals.
      return FollowAny(state, waits_for, false, unseen).value_or(own(Cause::kPipeline));
    case Activity::kFifo:
      // A tile that is already in the FIFO enters the array within N cycles, whatever `weights` waits for.
      if (cycles_without_tile_ >= array_ || Works(StateOf(state, Unit::kWeights).activity)) {
        blame = Follow(state, Unit::kWeights, true, unseen);
      }
      return blame.value_or(own(Cause::kWeights));
    case Activity::kSemaphore:
      blame = FollowAny(state, waits_for, false, unseen);
      break;
    case Activity::kIdle:
    case Activity::kLink:
      break;
  }
  // The chain has ended at a unit with no instruction. The sequencer is held up by a full queue, has come to
  // the halt, or is itself behind.
  if (!blame) blame = FollowAny(state, kAllUnits, false, unseen);
  return blame.value_or(
      Blame{Cause::kSequencer, Unit::kSequencer, StateOf(state, Unit::kSequencer).activity});
}

// NOLINTBEGIN(misc-no-recursion): it visits each unit once.
std::optional<Blame> Attribution::Follow(const sim::ChipState& state, Unit unit, bool for_weights,
                                         unsigned& unseen) const {
  unseen &= ~Bit(unit);
  const auto [activity, waits_for] = StateOf(state, unit);
  if (Works(activity)) return Blame{CauseOfWork(unit, for_weights), unit, activity};
  if (activity != Activity::kSemaphore) return std::nullopt;
  return FollowAny(state, waits_for, for_weights || unit == Unit::kWeights, unseen);
}

std::optional<Blame> Attribution::FollowAny(const sim::ChipState& state, unsigned units, bool for_weights,
                                            unsigned& unseen) const {
  for (const Unit unit : kOrder) {
    if ((units & unseen & Bit(unit)) == 0) continue;
    if (const std::optional<Blame> blame = Follow(state, unit, for_weights, unseen)) return blame;
  }
  return std::nullopt;
}
// NOLINTEND(misc-no-recursion)

Cause Attribution::CauseOfWork(Unit unit, bool for_weights) const {
  switch (unit) {
    case Unit::kSequencer:
      return Cause::kSequencer;
    case Unit::kStore:
      return Cause::kOutputs;
    case Unit::kWeights:
      return Cause::kWeights;
    case Unit::kMatrix:
      return Cause::kPipeline;
    case Unit::kActivate:
      return Cause::kActivate;
    case Unit::kVector:
      return Cause::kVector;
    case Unit::kTranspose:
      return Cause::kTranspose;
    case Unit::kSend:
    case Unit::kReceive:
      return Cause::kLinks;
    case Unit::kLoad:
      break;
  }
  // What is being loaded tells more than who waits, as inputs may be queued behind weights.
  if (!loads_.empty() && loads_.front() < awaited_by_.size()) {
    const unsigned awaited_by = awaited_by_[loads_.front()];
    if (awaited_by != 0) for_weights = (awaited_by & Bit(Unit::kWeights)) != 0;
  }
  return for_weights ? Cause::kWeights : Cause::kInputs;
}

}  // namespace vtpu::profile
