// The clock of every bench. A cycle is: drive the inputs, settle, sample, and take the edge.
#pragma once

#include <fmt/core.h>
#include <verilated_fst_c.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "tb/harness/failure_waves.h"
#include "tests/random/dice.h"

namespace vtpu::tb {

// The elements of an unpacked port. Later Verilators wrap them in a class that is no range.
template <typename Port>
auto& ArrayOf(Port& port) {
  if constexpr (std::is_array_v<Port>) {
    return port;
  } else {
    return port.m_storage;
  }
}

using random_programs::Dice;

class Harness;

// A driver, a monitor or a model on some of the pins. It takes part in every cycle once it is made.
class Agent {
 public:
  explicit Agent(Harness& owner);
  Agent(const Agent&) = delete;
  Agent& operator=(const Agent&) = delete;
  virtual ~Agent();

  virtual void Drive() {}
  // Sees the pins as the edge will. It is not called during reset, and must not change an input.
  virtual void Sample() {}

 protected:
  Harness& harness;
};

// An agent that only watches.
class Monitor : public Agent {
 public:
  Monitor(Harness& owner, std::function<void()> sample) : Agent(owner), sample_(std::move(sample)) {}

  void Sample() override { sample_(); }

 private:
  std::function<void()> sample_;
};

enum class Pace : uint8_t {
  kStalling,  // Every port stalls at random, each at a rate of its own.
  kFlatOut,   // None does.
};

class Harness {
 public:
  // The seed decides the operands, the stalls, and what registers and RAMs hold before reset.
  explicit Harness(uint64_t seed, Pace pace = Pace::kStalling);
  ~Harness();

  // Makes the harness's one verilated model, which has the pins `clk_i` and `rst_ni`.
  template <typename Model>
  Model& Load() {
    const auto model = std::make_shared<Model>(context_.get());
    evaluate_ = [model](bool clock, bool reset) {
      model->clk_i = clock;
      model->rst_ni = !reset;
      model->eval();
    };
    if (wave_) wave_->Open([&](VerilatedFstC& writer) { model->trace(&writer, 0); });
    return *model;
  }

  void Reset();
  // `sample` is called along with the agents' own.
  void Tick(const std::function<void()>& sample = {});
  void Run(int cycles);
  // Returns the cycles that it took, and fails if `what` takes too many.
  int64_t RunUntil(std::string_view what, const std::function<bool()>& done);

  // Throws an Error that gives the seed and the cycle.
  [[noreturn]] void Fail(std::string_view reason) const;

  template <typename... Args>
  void Require(bool holds, fmt::format_string<Args...> reason, Args&&... args) const {
    if (!holds) Fail(fmt::format(reason, std::forward<Args>(args)...));
  }

  int64_t cycle() const { return cycle_; }
  Pace pace() const { return pace_; }
  Dice& dice() { return dice_; }

 private:
  friend class Agent;

  void Cycle(bool reset, const std::function<void()>& sample);

  uint64_t seed_;
  Pace pace_;
  Dice dice_;
  int64_t cycle_ = 0;
  std::unique_ptr<VerilatedContext> context_;
  std::function<void(bool clock, bool reset)> evaluate_;
  std::vector<Agent*> agents_;
  std::unique_ptr<sim::WaveFile> wave_;  // Only while a test that failed runs again.
};

// Says in which cycles one port stalls: single ones at a rate that drifts, and at times a long run of them.
class Stalls {
 public:
  explicit Stalls(Harness& harness) : harness_(harness) {}

  bool Next();

 private:
  Harness& harness_;
  int percent_ = 0;
  int cycles_left_ = 0;  // At this rate.
};

}  // namespace vtpu::tb
