#pragma once

#include <cstdint>
#include <cstdio>
#include <span>
#include <string>
#include <vector>

#include "sw/cli/expectation.h"

namespace vtpu::cli {

// The files of --labels. They describe the first output, whose last axis holds the scores of the classes.
class Labels {
 public:
  // Throws InputError unless each file fits that output.
  Labels(std::span<const std::string> paths, const isa::Program& program, SampleCounts samples);

  // Prints the classes of the first samples if there are names, and the accuracy if there are true classes.
  void Print(std::span<const Tensor> outputs, std::FILE* console) const;

 private:
  void TakeTrueClasses(const Tensor& tensor, SampleCounts samples);
  void TakeNames(std::string_view text);

  int64_t classes_ = 0;
  int64_t rows_per_sample_ = 0;
  std::vector<int64_t> true_classes_;
  std::vector<std::string> names_;
};

}  // namespace vtpu::cli
