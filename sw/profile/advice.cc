#include "sw/profile/advice.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace vtpu::profile {
namespace {

using isa::Activity;
using isa::Unit;

constexpr double kWorthNaming = 0.1;  // Of a layer's cycles.
constexpr double kLargeLoss = 0.2;    // The same.
constexpr double kSaturated = 0.7;    // Of the peak bandwidth.

// Only the whole is 100%.
std::string Percent(double share) {
  return fmt::format("{:.0f}%", share < 1 ? std::min(99.0, 100 * share) : 100);
}

std::vector<size_t> LargestFirst(size_t count, const auto& size_of) {
  std::vector<size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater{}, size_of);
  return order;
}

// All causes but useful work, largest first.
std::vector<size_t> Losses(const Account& account) {
  std::vector<size_t> causes = LargestFirst(kCauses.size(), [&](size_t i) { return account.causes[i]; });
  std::erase(causes, static_cast<size_t>(Cause::kUseful));
  return causes;
}

class Explainer {
 public:
  Explainer(const Account& account, const isa::ChipConfig& chip, const MemoryDescription& memory)
      : account_(account), chip_(chip), peak_(PeakBandwidth(chip, memory)) {}

  std::string Sentence(Cause cause) const {
    const std::string share = Share(account_[cause]);
    switch (cause) {
      case Cause::kUseful:
        return fmt::format("The size of the MXU limits it: {} of its cycles are useful work", share);
      case Cause::kPadding:
        return fmt::format(
            "Its shape limits it: {} of its cycles are padding, as a row has work for only {:.0f} of the "
            "MXU's {} cells",
            share, account_.macs / account_.traffic.mxu_rows, chip_.array * chip_.array);
      case Cause::kWeights:
        return Weights(share);
      case Cause::kInputs:
        return fmt::format("Memory limits it: it waits for inputs in {} of its cycles, {}", share,
                           Bandwidth(account_.traffic.bytes_read));
      case Cause::kOutputs:
        return fmt::format("Memory limits it: it waits for its results to be stored in {} of its cycles, {}",
                           share, Bandwidth(account_.traffic.bytes_written));
      case Cause::kVector:
        return fmt::format("The vector unit limits it: the MXU waits for it in {} of its cycles, and {}",
                           share, Use(Unit::kVector, chip_.vector_lanes));
      case Cause::kActivate:
        return fmt::format("The activation stage limits it: {} of its cycles go to draining sums, and {}",
                           share, Use(Unit::kActivate, chip_.rescalers));
      case Cause::kTranspose:
        return fmt::format("The transposer limits it: {} of its cycles go to changing a layout", share);
      case Cause::kLinks:
        return fmt::format(
            "The links limit it: in {} of its cycles it exchanges data or waits for a neighbour", share);
      case Cause::kBanks:
        return fmt::format("Bank conflicts limit it: the MXU waits for a bank in {} of its cycles", share);
      case Cause::kPipeline:
        return fmt::format(
            "Short runs of rows limit it: in {} of its cycles the MXU takes operands, fills or drains",
            share);
      case Cause::kSequencer:
        break;
    }
    return fmt::format("The sequencer limits it: in {} of its cycles no other unit has work", share);
  }

  std::string Share(uint64_t cycles) const { return Percent(account_.traffic.PerCycle(cycles)); }

 private:
  std::string Weights(const std::string& share) const {
    const uint64_t bytes = account_.traffic.bytes_read;
    if (2 * account_.at_memory[static_cast<size_t>(Cause::kWeights)] > account_[Cause::kWeights]) {
      return fmt::format("Memory limits it: it waits for weights in {} of its cycles, {}", share,
                         Bandwidth(bytes));
    }
    return fmt::format(
        "Too few rows share each weight tile: the MXU waits for weights in {} of its cycles, as a tile takes "
        "{} cycles to enter the array{}",
        share, chip_.array, Saturates(bytes) ? ". Memory is near its limit too, " + Bandwidth(bytes) : "");
  }

  bool Saturates(uint64_t bytes) const { return account_.traffic.PerCycle(bytes) >= kSaturated * peak_; }

  std::string Bandwidth(uint64_t bytes) const {
    const double rate = account_.traffic.PerCycle(bytes);
    if (Saturates(bytes))
      return fmt::format("with {:.1f} of a possible {:g} bytes moving a cycle", rate, peak_);
    return fmt::format("though only {:.1f} of a possible {:g} bytes move a cycle", rate, peak_);
  }

  std::string Use(Unit unit, int lanes) const {
    const uint64_t busy = account_.units[static_cast<size_t>(unit)][static_cast<size_t>(Activity::kBusy)];
    return fmt::format("its {} lanes are busy in {}", lanes, Share(busy));
  }

  const Account& account_;
  const isa::ChipConfig& chip_;
  double peak_;
};

}  // namespace

double PeakBandwidth(const isa::ChipConfig& chip, const MemoryDescription& memory) {
  const double ports = chip.memory_ports * chip.port_bytes;
  if (memory.ideal) return ports;
  const double requests = memory.channels * memory.memory_clock_mhz / memory.timing.burst;
  return std::min(ports, requests * MemoryDescription::kRequestBytes / memory.chip_clock_mhz);
}

std::vector<size_t> CostliestLayers(const Measurements& measured, size_t count) {
  const auto cycles = [&](size_t layer) { return measured.accounts[layer].traffic.cycles; };
  std::vector<size_t> layers = LargestFirst(measured.accounts.size(), cycles);
  std::erase_if(layers, [&](size_t layer) { return cycles(layer) == 0; });
  layers.resize(std::min(count, layers.size()));
  return layers;
}

Cause Limit(const Account& account) {
  const auto loss = static_cast<Cause>(Losses(account)[0]);
  const bool is_large =
      account.traffic.PerCycle(account[loss]) >= kLargeLoss || account[loss] >= account[Cause::kUseful];
  return is_large ? loss : Cause::kUseful;
}

std::string Explain(const Account& account, const isa::ChipConfig& chip, const MemoryDescription& memory) {
  const Explainer explainer(account, chip, memory);
  if (2 * account.neighbours_rows > account.traffic.cycles) {
    return fmt::format("It runs beside other layers: the MXU works for those in {} of its cycles.",
                       explainer.Share(account.neighbours_rows));
  }
  const Cause limit = Limit(account);
  std::string text = explainer.Sentence(limit) + ".";
  std::vector<size_t> losses = Losses(account);
  std::erase(losses, static_cast<size_t>(limit));
  if (const uint64_t next = account.causes[losses[0]]; account.traffic.PerCycle(next) >= kWorthNaming) {
    text += fmt::format(R"( Another {} go to "{}".)", explainer.Share(next), kCauses[losses[0]].label);
  }
  return text;
}

}  // namespace vtpu::profile
