// Runs a program on inputs that hold many samples along their first axis. A sample is what one run takes.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>

#include "sw/runtime/executable.h"

namespace vtpu {

// How many samples of type `sample` a tensor of type `whole` holds, or nothing if it is no such stack.
// Samples are joined along their first axis or along a new one, and axes of size 1 may be missing or added.
std::optional<int64_t> SamplesIn(const TensorType& whole, const TensorType& sample);

// The type of `count` samples, joined.
TensorType Stacked(TensorType sample, int64_t count);

// `count` samples of `whole`, from `first` on.
Tensor TakeSamples(const Tensor& whole, const TensorType& sample, int64_t first, int64_t count);

// Throws InputError unless each input fits its port, and all hold equally many samples.
int64_t CountSamples(const isa::Program& program, std::span<const Tensor> inputs);

struct Progress {
  int64_t sample = 0;  // The one that is running.
  int64_t samples = 0;
  uint64_t cycles = 0;  // Of that sample so far.
  bool timed = false;   // If not, `cycles` counts the ISA model's steps.
};

struct SampleOptions {
  std::optional<int64_t> limit;      // Runs only this many samples.
  std::optional<Deadline> deadline;  // For each sample. Otherwise DefaultDeadline().
  std::function<void(const Progress&)> observer;
  // Runs the samples in copies of this process, so many at a time. It is for a simulated device that nothing
  // watches.
  std::optional<int> jobs;
};

// The outputs are joined along their first axis, and the profile covers all samples.
RunResult RunSamples(Executable& executable, std::span<const Tensor> inputs,
                     const SampleOptions& options = {});

}  // namespace vtpu
