// The benchmark's checks pass the right outputs, and no others.
#include "sw/bench/problems.h"

#include <gtest/gtest.h>

#include "sw/graph/evaluate.h"

namespace vtpu::bench {
namespace {

void ExpectEveryByteChecked(const Problem& problem) {
  const std::vector<Tensor> right = Evaluate(problem.graph, problem.inputs);
  EXPECT_TRUE(problem.is_right(right));
  for (size_t at = 0; at < right[0].bytes().size(); ++at) {
    std::vector bytes(right[0].bytes().begin(), right[0].bytes().end());
    bytes[at] ^= std::byte{1};
    EXPECT_FALSE(problem.is_right(std::vector{Tensor(right[0].type(), bytes)})) << "byte " << at;
  }
}

TEST(ProblemsTest, AnInt8Product) { ExpectEveryByteChecked(ProductProblem(DType::kInt8, 3, 7)); }

TEST(ProblemsTest, ABf16Product) { ExpectEveryByteChecked(ProductProblem(DType::kBf16, 3, 7)); }

TEST(ProblemsTest, AnInt8Model) {
  ExpectEveryByteChecked(ModelProblem(EXAMPLES "/fashion/model.tflite", isa::Preset("edge")));
}

}  // namespace
}  // namespace vtpu::bench
