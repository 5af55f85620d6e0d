// Collects a random program, and sees to it that its operands are defined and its results are shown.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <vector>

#include "tests/random/programs.h"
#include "tests/random/shapes.h"

namespace vtpu::random_programs {

// r1 keeps the argument. The random scalar code has the registers after it, up to these.
inline constexpr int kLastDataRegister = 12;
inline constexpr int kCounterRegister = 13;  // And the next, for an inner loop.
inline constexpr int kPassRegister = 15;     // Moves a loop's stores to new bytes on each pass.

// Something that an instruction writes.
struct Result {
  Range range;
  Flavor flavor = Flavor::kBytes;
};

// The program works in areas that are spread over the buffer and the accumulators, from the first address to
// the last. In the buffer there is a pool of constant data of each flavor, and scratch areas for results.
class Builder {
 public:
  static constexpr int kScratchAreas = 4;
  static constexpr int kSumAreas = 4;

  // Starts the program with the loads that define the buffer's areas.
  Builder(const isa::ChipConfig& config, uint64_t program_seed, const Options& chosen);

  bool Uses(isa::Unit unit) const { return (options.units & chip.units() & isa::Bit(unit)) != 0; }
  // Whether to work in floating point this time.
  bool Floating() { return chip.floating_point && dice.Below(5) < 2; }
  // A number, or at times a register of the scalar code.
  isa::Value Operand(int32_t number);

  int64_t area_bytes() const { return Length(scratch_[0]); }
  const Range& pool(Flavor flavor) const { return pools_[static_cast<int>(flavor)]; }
  const Range& scratch(int area) const { return scratch_[area]; }
  const Range& sums(int area) const { return sums_[area]; }
  Range AnyScratch() { return scratch_[dice.Below(kScratchAreas)]; }
  // At least `bytes` in the buffer to read: a pool, or a recent result that is clear of `written`.
  Range Source(Flavor flavor, int64_t bytes, const std::vector<Range>& written = {});
  // The recent results of that space.
  std::vector<Result> Recent(isa::Space space) const;

  // Adds bytes to the window, at times across the end of a page, and returns their offset.
  int64_t Allocate(std::span<const std::byte> data, int alignment = 1);

  // Adds an instruction, after showing what its results replace.
  void Add(const isa::Operation& operation, const std::vector<Result>& results = {});
  // For a store to newly allocated bytes. It may read up to `reach` further on, by the value of register
  // `by`.
  void AddStore(isa::Store store, const Result& result, int by = 0, int reach = 0);
  // For a send and the receive that takes its runs.
  void AddTransfer(const isa::Send& send, const isa::Receive& receive, const std::vector<Result>& results);
  // Copies the results in `range` to the window, unless they are there already.
  void Show(const Range& range);

  // These run what `body` adds several times, or unless the branch is taken.
  void Repeat(int passes, const std::function<void()>& body);
  void Unless(isa::Branch branch, const std::function<void()>& body);
  int depth() const { return depth_; }
  isa::Label NewLabel() { return {labels_++}; }

  // Shows all results, and then all areas that may have been written, so that stray writes are seen too.
  void ShowEverything(bool with_sums);

  // Ends the builder's use. The program has no words yet, and the instructions have their semaphores.
  std::vector<isa::Instruction> Finish(TestProgram& program);

  const isa::ChipConfig& chip;
  const uint64_t seed;
  const Options options;
  Dice dice;

 private:
  struct Made {
    Result result;
    size_t order;
    isa::Operation origin;
  };

  void Append(const isa::Operation& operation);
  void AppendStore(isa::Store store, const Range& target, const Made& made, int by = 0, int reach = 0);
  void Remember(const Result& result);
  void ShowResults();
  void Copy(const Made& made);
  void CopyBuffer(const Range& range, const Made& made);

  std::array<Range, kFlavors> pools_;
  std::array<Range, kScratchAreas> scratch_;
  std::array<Range, kSumAreas> sums_;
  std::vector<Result> recent_;
  std::vector<Made> unseen_;

  TestProgram program_;
  std::vector<isa::Instruction> instructions_;
  std::map<size_t, isa::Footprint> declared_;
  int labels_ = 0;
  int depth_ = 0;  // Of loops and branches.
  int loops_ = 0;
  int passes_ = 1;  // How often the next instruction runs.
  int marks_ = 0;
};

// The two ends of a clamp.
void ChooseLimits(Builder& builder, bool floating, isa::Value& low, isa::Value& high);

// Each adds one random step.
void AddLoad(Builder& builder);
void AddStore(Builder& builder);
void AddTranspose(Builder& builder);
void AddTransfer(Builder& builder);
void AddActivate(Builder& builder);
void AddVector(Builder& builder);
void AddScalars(Builder& builder);
// Both call back for steps to put between their own instructions.
void AddProducts(Builder& builder, const std::function<void()>& add_other_step);
void AddControlFlow(Builder& builder, const std::function<void()>& add_step);

// These define what the steps read, or show what no step does.
void DefineSums(Builder& builder);
void DefineVectorState(Builder& builder);
void ShowVectorState(Builder& builder);

// Adds the definitions and all the steps that the options ask for.
void AddSteps(Builder& builder);

}  // namespace vtpu::random_programs
