#include <gtest/gtest.h>

#include <algorithm>

#include "sw/graph/evaluate.h"
#include "sw/import/tflite.h"
#include "sw/support/file.h"
#include "sw/tensor/npy.h"

namespace vtpu {
namespace {

TEST(FashionTest, TheModelClassifiesThePreparedImages) {
  const graph::Graph graph = ImportTflite(ReadFile(EXAMPLE "/model.tflite"));
  const Tensor images = DecodeNpy(ReadFile(PREPARED "/images.npy"));
  const Tensor labels = DecodeNpy(ReadFile(PREPARED "/labels.npy"));
  int right = 0;
  for (int64_t i = 0; i < images.shape()[0]; ++i) {
    const Tensor image = images.Slice(i, 1);
    const Tensor output = graph::Evaluate(graph, {&image, 1})[0];
    const auto scores = output.values<int8_t>();
    right += std::ranges::max_element(scores) - scores.begin() == labels.values<uint8_t>()[i] ? 1 : 0;
  }
  EXPECT_GT(right, 0.88 * images.shape()[0]);
  EXPECT_EQ(graph.Macs(), 514'368);
}

}  // namespace
}  // namespace vtpu
