// The benchmark's checks pass the right outputs, and no others.
#include "sw/bench/problems.h"

#include <gtest/gtest.h>

#include <cmath>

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

TEST(ProblemsTest, AFloatModelMayBeRoundedButNotWrong) {
  const Problem problem = GraphProblem(ProductProblem(DType::kBf16, 3, 7).graph);
  const Tensor right = Evaluate(problem.graph, problem.inputs)[0];
  const auto passes_with = [&](float odd_factor) {
    std::vector values(right.values<float>().begin(), right.values<float>().end());
    for (size_t i = 1; i < values.size(); i += 2) values[i] *= odd_factor;
    return problem.is_right(std::vector{Tensor::Of(right.shape(), values)});
  };
  EXPECT_TRUE(passes_with(1.01));
  EXPECT_FALSE(passes_with(1.3));
  EXPECT_FALSE(passes_with(NAN));
}

TEST(ProblemsTest, AnInt8Model) {
  ExpectEveryByteChecked(ModelProblem(EXAMPLES "/fashion/model.tflite", isa::Preset("edge")));
}

}  // namespace
}  // namespace vtpu::bench
