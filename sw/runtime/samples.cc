#include "sw/runtime/samples.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <utility>
#include <vector>

#include "sw/runtime/processes.h"

namespace vtpu {
namespace {

// Axes of size 1 make no difference to the order of the elements.
Shape Squeezed(Shape shape) {
  std::erase(shape, 1);
  return shape;
}

}  // namespace

std::optional<int64_t> SamplesIn(const TensorType& whole, const TensorType& sample) {
  if (whole.dtype != sample.dtype) return std::nullopt;
  if (Squeezed(whole.shape) == Squeezed(sample.shape)) return 1;
  if (whole.shape.empty() || whole.num_elements() == 0 || sample.num_elements() == 0) return std::nullopt;
  const int64_t count = whole.num_elements() / sample.num_elements();
  const bool has_own_axis = Squeezed({whole.shape.begin() + 1, whole.shape.end()}) == Squeezed(sample.shape);
  if (has_own_axis || whole == Stacked(sample, count)) return count;
  return std::nullopt;
}

TensorType Stacked(TensorType sample, int64_t count) {
  if (count == 1) return sample;
  if (sample.shape.empty()) sample.shape = {1};
  sample.shape[0] *= count;
  return sample;
}

Tensor TakeSamples(const Tensor& whole, const TensorType& sample, int64_t first, int64_t count) {
  const int64_t size = sample.num_elements();
  const Tensor flat = whole.Reshaped({whole.type().num_elements()});
  return flat.Slice(first * size, count * size).Reshaped(Stacked(sample, count).shape);
}

int64_t CountSamples(const isa::Program& program, std::span<const Tensor> inputs) {
  if (inputs.size() != program.inputs.size()) {
    throw InputError("the program takes {} inputs, not {}", program.inputs.size(), inputs.size());
  }
  int64_t samples = 1;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const isa::Port& port = program.inputs[i];
    const std::optional<int64_t> count = SamplesIn(inputs[i].type(), port.type);
    if (!count) {
      throw InputError("the input '{}' must be {}, or several of those joined along the first axis, not {}",
                       port.name, ToString(port.type), ToString(inputs[i].type()));
    }
    if (i > 0 && *count != samples) {
      throw InputError("the inputs must hold equally many samples, but '{}' has {} and '{}' has {}",
                       program.inputs[0].name, samples, port.name, *count);
    }
    samples = *count;
  }
  return samples;
}

namespace {

// The samples of one call, and room for their outputs.
class Batch {
 public:
  Batch(Executable& executable, std::span<const Tensor> inputs, int64_t samples, const SampleOptions& options)
      : executable_(executable),
        program_(executable.program()),
        inputs_(inputs),
        samples_(samples),
        options_(options),
        deadline_(options.deadline.value_or(DefaultDeadline(program_))) {
    for (const isa::Port& port : program_.outputs) joined_.emplace_back(port.type.num_bytes() * samples);
  }

  Profile RunHere() { return Run(0, samples_, options_.observer); }

  Profile RunInShares(int jobs) {
    // Enough to keep the cores equally busy, and few enough that making a process costs little.
    constexpr int64_t kMostShares = 128;
    const int64_t shares = std::min(samples_, kMostShares);
    const size_t layers = program_.layers.size();
    const SharedArray<Share> reports(shares);
    const SharedArray<uint64_t> layer_cycles(shares * layers);
    const auto first = [&](int64_t share) { return samples_ * share / shares; };
    const auto work = [&](int64_t share) {
      Share& report = reports.items()[share];
      const Profile profile = RunShare(first(share), first(share + 1), report);
      report.done = profile.samples;
      report.cycles = 0;
      report.counters = profile.counters;
      report.layers = profile.layer_cycles.size();
      std::ranges::copy(profile.layer_cycles, layer_cycles.items().begin() + (share * layers));
    };

    const auto start = std::chrono::steady_clock::now();
    if (const auto failed = RunInProcesses(shares, jobs, work, [&] { Observe(reports.items()); })) {
      const Share& report = reports.items()[*failed];
      if (report.timeout[0] != 0) throw Timeout("{}", report.timeout.data());
      // Any other failure is the same each time, so this throws what the process did.
      const int64_t sample = first(*failed) + report.done;
      Run(first(*failed), std::min(sample + 1, samples_), options_.observer);
      throw DeviceError("the process of sample {} was killed, perhaps for lack of memory: try fewer jobs",
                        sample);
    }
    Profile all;
    for (int64_t share = 0; const Share& report : reports.items()) {
      const std::span<uint64_t> own = layer_cycles.items().subspan(share++ * layers, report.layers);
      all += {.samples = report.done,
              .timed = executable_.device().counts_cycles(),
              .counters = report.counters,
              .layer_cycles = {own.begin(), own.end()}};
    }
    all.jobs = std::min<int64_t>(jobs, shares);
    all.host_seconds = Seconds(std::chrono::steady_clock::now() - start).count();
    return all;
  }

  std::vector<Tensor> Outputs() const {
    std::vector<Tensor> outputs;
    for (size_t i = 0; i < joined_.size(); ++i) {
      const std::span<const std::byte> bytes = joined_[i].items();
      outputs.emplace_back(Stacked(program_.outputs[i].type, samples_),
                           std::vector(bytes.begin(), bytes.end()));
    }
    return outputs;
  }

 private:
  // What a process tells of its samples.
  struct Share {
    std::atomic<int64_t> done;
    std::atomic<uint64_t> cycles;  // Of the sample that is running.
    Counters counters;
    size_t layers;
    std::array<char, 256> timeout;  // Its message.
  };

  Profile RunShare(int64_t first, int64_t end, Share& report) {
    try {
      return Run(first, end, [&](const Progress& progress) {
        report.done = progress.sample - first;
        report.cycles = progress.cycles;
      });
    } catch (const Timeout& timeout) {
      std::string_view(timeout.what()).copy(report.timeout.data(), report.timeout.size() - 1);
      throw;
    }
  }

  void Observe(std::span<const Share> shares) const {
    Progress progress = {.samples = samples_, .timed = executable_.device().counts_cycles()};
    for (const Share& share : shares) {
      progress.sample = std::min(progress.sample + share.done, samples_ - 1);
      progress.cycles = std::max<uint64_t>(progress.cycles, share.cycles);
    }
    if (options_.observer) options_.observer(progress);
  }

  Profile Run(int64_t first, int64_t end, const std::function<void(const Progress&)>& observer) {
    Profile all;
    for (int64_t sample = first; sample < end; ++sample) {
      std::vector<Tensor> parts;
      parts.reserve(inputs_.size());
      for (size_t i = 0; i < inputs_.size(); ++i) {
        parts.push_back(TakeSamples(inputs_[i], program_.inputs[i].type, sample, 1));
      }
      const auto observe = [&](uint64_t cycles) {
        if (observer) observer({sample, samples_, cycles, executable_.device().counts_cycles()});
      };
      observe(0);
      const RunResult one = executable_.Run(parts, deadline_, observe);
      all += one.profile;
      for (size_t i = 0; i < joined_.size(); ++i) {
        const std::span<const std::byte> bytes = one.outputs[i].bytes();
        std::ranges::copy(bytes, joined_[i].items().begin() + (sample * bytes.size()));
      }
    }
    return all;
  }

  Executable& executable_;
  const isa::Program& program_;
  std::span<const Tensor> inputs_;
  int64_t samples_;
  const SampleOptions& options_;
  Deadline deadline_;
  std::vector<SharedArray<std::byte>> joined_;
};

}  // namespace

RunResult RunSamples(Executable& executable, std::span<const Tensor> inputs, const SampleOptions& options) {
  const int64_t given = CountSamples(executable.program(), inputs);
  const int64_t samples = std::min(given, options.limit.value_or(given));
  if (samples < 1) throw InputError("the limit on samples must be at least 1, not {}", samples);
  if (options.jobs.value_or(1) < 1) throw InputError("the jobs must be at least 1, not {}", *options.jobs);
  Batch batch(executable, inputs, samples, options);
  Profile profile = options.jobs && samples > 1 ? batch.RunInShares(*options.jobs) : batch.RunHere();
  return {batch.Outputs(), std::move(profile)};
}

}  // namespace vtpu
