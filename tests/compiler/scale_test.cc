// How programs grow, and what the passes save.
#include <algorithm>

#include "sw/graph/evaluate.h"
#include "sw/ops/elementwise.h"
#include "sw/ops/math.h"
#include "sw/ops/network.h"
#include "sw/ops/product.h"
#include "tests/compiler/harness.h"
#include "tests/compiler/random_graphs.h"

namespace vtpu::compiler::test {
namespace {

using enum DType;

class ScaleTest : public testing::Test {
 protected:
  ops::Value Input(const TensorType& type) { return {graph_, random_.Input(type)}; }
  ops::Value Weights(const Shape& shape) { return ops::Constant(graph_, random_.Data({kFloat32, shape})); }

  // Of the model with only this output.
  isa::Program ProgramFor(ops::Value output) const {
    graph::Graph graph = graph_;
    graph.AddOutput("out", output.id());
    return Compile(graph, isa::Preset("tiny"));
  }

  int64_t BytesMoved(ops::Value output) const {
    int64_t bytes = 0;
    for (const isa::Layer& layer : ProgramFor(output).layers) bytes += layer.memory_bytes;
    return bytes;
  }

  RandomGraph random_{1, true};
  graph::Graph& graph_ = random_.graph();
};

TEST_F(ScaleTest, MoreSamplesTakeNoMoreWords) {
  const auto words = [&](int64_t rows) {
    return ProgramFor(ops::Tanh(ops::MatMul(Input({kFloat32, {rows, 24}}), Weights({24, 24})))).words.size();
  };
  EXPECT_LT(words(1 << 16), words(1 << 13) * 3 / 2);
}

TEST_F(ScaleTest, AProductsWordsGrowNoFasterThanItsWeights) {
  const auto words = [&](int64_t side) {
    return ProgramFor(ops::MatMul(Input({kInt8, {side, side}}), Input({kInt8, {side, side}}))).words.size();
  };
  EXPECT_LT(words(1024), words(256) * 16);
}

TEST_F(ScaleTest, SharedWeightsAreStoredOnce) {
  const ops::Value weights = Weights({200, 200});
  ops::Value state = Input({kFloat32, {1, 200}});
  for (int step = 0; step < 50; ++step) state = ops::Relu(ops::MatMul(state, ops::SwapAxes(weights, 0, 1)));
  // The first and last layers may cut them into other tiles.
  EXPECT_LT(ProgramFor(state).window_bytes, 2 * weights.type().num_bytes());
}

TEST_F(ScaleTest, ChannelsFirstMovesMoreBytesOnlyAtTheEnds) {
  const auto bytes = [&](ops::Channels channels, int layers) {
    const bool first = channels == ops::Channels::kFirst;
    const ops::Window window(2, {.size = 3, .pad_before = 1, .pad_after = 1});
    const auto convolve = [&](ops::Value image, int64_t groups) {
      const int64_t depth = 8 / groups;
      return ops::Convolve(image, Weights(first ? Shape{8, depth, 3, 3} : Shape{8, 3, 3, depth}), window,
                           channels, groups);
    };
    ops::Value image = convolve(Input({kFloat32, first ? Shape{1, 8, 30, 30} : Shape{1, 30, 30, 8}}), 1);
    for (; layers > 0; --layers)
      image = ops::MaxPool(ops::Relu(image + convolve(convolve(image, 8), 1)), window, channels);
    return BytesMoved(image);
  };
  EXPECT_EQ(bytes(ops::Channels::kFirst, 3) - bytes(ops::Channels::kFirst, 1),
            bytes(ops::Channels::kLast, 3) - bytes(ops::Channels::kLast, 1));
}

TEST_F(ScaleTest, ProducersWriteIntoAConcatenation) {
  const ops::Value x = Input({kInt32, {100, 100}});
  EXPECT_EQ(BytesMoved(ops::Concat({ops::Concat({x + 1, x * 3}, 1), ops::Concat({x * x, x - 7}, 1)}, 0)),
            8 * x.type().num_bytes());
}

TEST_F(ScaleTest, AStrideReadsOnlyItsRows) {
  const ops::Value image = Input({kInt32, {1, 20, 20, 16}});
  EXPECT_EQ(BytesMoved(ops::MaxPool(image, {{.stride = 2}, {.stride = 2}}, ops::Channels::kLast)),
            image.type().num_bytes() / 2);
}

TEST_F(ScaleTest, SumsGoStraightToTheVectorUnit) {
  const ops::Value sums = ops::MatMul(Input({kInt8, {4000, 1}}), Input({kInt8, {1, 16}}));
  EXPECT_EQ(BytesMoved(sums * sums), BytesMoved(sums));
}

TEST_F(ScaleTest, AFactorThatIsBf16AlreadyIsReadAsItIs) {
  const ops::Value rows = Input({kBf16, {4000, 4}});
  EXPECT_LT(BytesMoved(ops::MatMul(Cast(rows, kFloat32), Weights({4, 1}))), rows.type().num_bytes() * 2);
}

TEST_F(ScaleTest, AFilterWhoseWindowIsLargerThanTheBufferHasATiling) {
  const ops::Window window(2, {.size = 3, .stride = 200, .dilation = 200});
  const ops::Value filter = ops::Constant(graph_, random_.Data({kInt8, {2, 3, 3, 1}}));
  graph_.AddOutput(
      "out", ops::Convolve(Input({kInt8, {1, 1801, 1801, 2}}), filter, window, ops::Channels::kLast, 2).id());
  EXPECT_NO_THROW(Compile(graph_, isa::Preset("edge")));
}

TEST_F(ScaleTest, AGatherReadsOnlyItsRows) {
  EXPECT_LT(BytesMoved({graph_, graph_.AddGather(Weights({10'000, 16}).id(), Input({kInt32, {5}}).id())}),
            1000);
}

TEST_F(ScaleTest, ALongChainTakesFewPasses) {
  ops::Value x = Input({kFloat32, {10'000}});
  for (int i = 0; i < 4; ++i) x = ops::Sigmoid(x);
  // A pass reads and writes each element at least once.
  EXPECT_LE(BytesMoved(x), 8 * 2 * x.type().num_bytes());
}

class LargeKernelsTest : public CompilerTest {};

TEST_P(LargeKernelsTest, ManyTilesAreRolled) {
  if (chip().buffer_bytes > 1 << 14) GTEST_SKIP() << "so many tiles of this chip take too long";
  RandomGraph random(1, false);
  const ops::Value image(random.graph(), random.Input({kInt8, {1, 1500, 40, 2}}));
  const ops::Value filter = ops::Constant(random.graph(), random.Data({kInt8, {2, 3, 1, 2}}));
  const ops::Value sums =
      ops::Convolve(image, filter, {{.size = 3, .pad_before = 1}, {}}, ops::Channels::kLast);
  // The gather's own loop must survive the move of its words.
  const ops::Value table = ops::Reshape(sums * sums, {sums.num_elements() / 2, 2});
  random.Output(table.id());
  random.Output(random.graph().AddGather(table.id(), random.Input({kInt32, {40}})));
  const isa::Program program = Compile(random.graph(), chip());
  EXPECT_TRUE(std::ranges::any_of(
      program.words, [](uint64_t word) { return isa::Word::Unpack(word).opcode == isa::Opcode::kSub; }));
  EXPECT_TRUE(Executable(device_, program).Run(random.inputs()).outputs ==
              Evaluate(random.graph(), random.inputs()));
}

// Their results are too large for the buffer.
TEST_P(LargeKernelsTest, ProductsWithArithmeticAfterThem) {
  if (chip().buffer_bytes > 1 << 18) GTEST_SKIP() << "filling this buffer takes too long";
  ForSeeds(Seeds(8), [&](int seed) {
    random_programs::Dice dice(seed);
    RandomGraph random(seed, chip().floating_point);
    const auto input = [&](const TensorType& type) { return ops::Value(random.graph(), random.Input(type)); };
    const DType dtype = chip().floating_point && dice.OneIn(2) ? kFloat32 : kInt8;
    const int64_t channels = dice.Between(2, 40);
    const int64_t columns = dice.Between(1, 9);
    const int64_t rows = (chip().buffer_bytes / (12 * channels * columns)) + 1;
    const int64_t depth = dice.Between(1, 5);
    const bool depthwise = dice.OneIn(3);
    const ops::Value image = input({dtype, {1, rows, columns, depthwise ? channels : depth}});
    const ops::Value filter =
        ops::Constant(random.graph(), random.Data({dtype, {channels, 2, 1, depthwise ? 1 : depth}}));
    const ops::Value sums = ops::Convolve(image, filter, {{.size = 2, .pad_before = 1}, {}},
                                          ops::Channels::kLast, depthwise ? channels : 1);
    const auto other = [&] {
      Shape shape = sums.shape();
      for (int64_t& size : shape) size = dice.OneIn(4) ? 1 : size;
      return input({sums.dtype(), shape});
    };
    const ops::Value shifted = other() - ops::Maximum(sums, -20);
    const ops::Value result = shifted * other();
    random.Output(
        (dice.OneIn(2) ? result : ops::Concat({input(sums.type()), result}, dice.Between(1, 3))).id());
    ExpectOutputs(device_, random.graph(), random.inputs(), Evaluate(random.graph(), random.inputs()));
  });
}

INSTANTIATE_TEST_SUITE_P(, LargeKernelsTest, testing::ValuesIn(Targets()), testing::PrintToStringParamName());

}  // namespace
}  // namespace vtpu::compiler::test
