// Compiles graphs and runs them on many chips. VTPU_RANDOM_GRAPHS sets how many seeds each random test tries.
#pragma once

#include <gtest/gtest.h>

#include <functional>
#include <ostream>
#include <vector>

#include "sw/compiler/compiler.h"
#include "sw/runtime/executable.h"

namespace vtpu::compiler::test {

struct Target {
  isa::ChipConfig chip;
  bool rtl = false;
};

void PrintTo(const Target& target, std::ostream* out);

// The ISA model of every preset up to `cloud` and of three odd chips, and every RTL in the build.
std::vector<Target> Targets();

// Calls `check` with each seed until one fails.
void ForSeeds(int count, const std::function<void(int seed)>& check);

void ExpectOutputs(Device& device, const graph::Graph& graph, const std::vector<Tensor>& inputs,
                   const std::vector<Tensor>& expected, const CompileOptions& options = {});

class CompilerTest : public testing::TestWithParam<Target> {
 protected:
  CompilerTest();

  const isa::ChipConfig& chip() const { return device_.chip(); }
  // The RTL is slower than the model, and gets fewer seeds.
  int Seeds(int on_model) const { return GetParam().rtl ? on_model / 4 : on_model; }

  // Expects what the host computes, with fusion and without.
  void ExpectAsEvaluated(const graph::Graph& graph, const std::vector<Tensor>& inputs);

  Device device_;
};

}  // namespace vtpu::compiler::test
