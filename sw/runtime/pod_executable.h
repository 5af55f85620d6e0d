// Programs in the memories of a pod's chips, ready to run together.
#pragma once

#include <deque>
#include <optional>
#include <span>
#include <vector>

#include "sw/driver/pod.h"
#include "sw/runtime/executable.h"
#include "sw/runtime/samples.h"

namespace vtpu {

struct PodResult {
  std::vector<std::vector<Tensor>> outputs;  // By chip.
  Profile profile;
};

class PodExecutable {
 public:
  // Takes a program for each chip, or one for all. The pod must outlive this object. Throws as Executable
  // does.
  PodExecutable(Pod& pod, std::span<const isa::Program> programs);

  const Pod& pod() const { return pod_; }
  const isa::Program& program(int chip) const { return executables_.at(chip).program(); }

  // Runs the first chips, one for each set of inputs. Throws as Executable::Run() does.
  PodResult Run(std::span<const std::vector<Tensor>> inputs, std::optional<Deadline> deadline = {},
                const Device::Observer& observer = {});

  // As DefaultDeadline() is for one chip.
  Deadline DefaultPodDeadline() const;

 private:
  Pod& pod_;
  std::deque<Executable> executables_;
};

// Whether the program sends or receives, and so needs the other chips to run too.
bool UsesLinks(const isa::Program& program);

// Deals the first `samples` of the inputs out to the chips in turn, which all have the same program. The
// result is as that of RunSamples().
RunResult SpreadSamples(PodExecutable& executable, std::span<const Tensor> inputs, int64_t samples,
                        const SampleOptions& options = {});

}  // namespace vtpu
