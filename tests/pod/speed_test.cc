// Cycle counts, which are deterministic.
#include <gmock/gmock.h>

#include "sw/bench/collectives.h"
#include "sw/compiler/compiler.h"
#include "tests/pod/pods.h"

namespace vtpu::pod_test {
namespace {

using enum graph::CollectiveOp;

uint64_t Cycles(Pod& pod, const bench::CollectiveProblem& problem) {
  std::vector<std::vector<Tensor>> inputs(pod.shape().chips());
  for (int chip = 0; std::vector<Tensor> & own : inputs) own = {problem.InputOf(chip++)};
  const PodResult result =
      PodExecutable(pod, CompileForPod(problem.graph(), pod.chip(), {.pod = pod.shape()})).Run(inputs);
  for (int chip = 0; chip < pod.shape().chips(); ++chip) {
    EXPECT_TRUE(problem.IsRight(chip, result.outputs[chip][0])) << chip;
  }
  return result.profile.counters.cycles;
}

class OnEdge : public testing::Test {
 protected:
  void SetUp() override {
    if (!HasRtl("edge")) GTEST_SKIP() << "its RTL is not built";
  }

  // 40,000 bytes on each link, each way.
  static constexpr std::string_view kTransfer = R"(
    send counts=[4] east=0 west=0 north=0 south=0 east_bytes=10000 west_bytes=10000 north_bytes=10000 south_bytes=10000
    receive counts=[4] east=10000[10000] west=50000[10000] north=90000[10000] south=130000[10000]
        east_bytes=10000 west_bytes=10000 north_bytes=10000 south_bytes=10000
  )";

  static uint64_t CyclesOf(std::string_view text, const sim::LinkOptions& links = {}) {
    Pod pod = Open({"edge"}, {2, 2}, links);
    return RunTexts(pod, std::vector(4, fmt::format("{}\nhalt", text))).profile.counters.cycles;
  }
};

auto Within(uint64_t least, uint64_t more) {
  return testing::AllOf(testing::Ge(least), testing::Le(least + more));
}

TEST_F(OnEdge, AllFourLinksCarryFourBytesACycleEachWay) {
  EXPECT_THAT(CyclesOf(kTransfer), Within(10'000, 250));
}

TEST_F(OnEdge, TheWiresSetTheBandwidthAndTheLatency) {
  EXPECT_THAT(CyclesOf(kTransfer, {.bandwidth = 2.5}), Within(16'000, 350));
  // The bytes go one way, and their credit comes back.
  const char* const small = "send east=0 east_bytes=4\nreceive west=64 west_bytes=4";
  EXPECT_THAT(CyclesOf(small, {.latency = 1032}) - CyclesOf(small), Within(1996, 8));
}

TEST_F(OnEdge, TransfersOverlapProducts) {
  constexpr std::string_view kProduct = R"(
    weights counts=[16] source=200000[16] element=int8 lanes=16
    matrix counts=[1000, 10] tile_loops=2 source=200000[16] element=int8 lanes=16
  )";
  EXPECT_THAT(CyclesOf(fmt::format("{}{}", kTransfer, kProduct)), Within(CyclesOf(kProduct), 300));
}

TEST_F(OnEdge, AnAllReduceOfAMebibyteOnEightChipsIsNearTheLinksBound) {
  Pod pod = Open({"edge"}, {4, 2});
  const bench::CollectiveProblem problem(kAllReduce, pod.shape(), 1 << 20);
  EXPECT_EQ(problem.Bound(pod.chip(), {}), 114'688);
  EXPECT_THAT(Cycles(pod, problem), Within(114'688, 7000));
}

TEST_F(OnEdge, NoCollectiveBeatsItsBoundOrStraysFarFromTheFormula) {
  for (const isa::PodShape shape : {isa::PodShape{3, 2}, {5, 1, false}}) {
    Pod pod = Open({"edge"}, shape);
    for (const auto op : {kAllReduce, kReduceScatter, kAllGather, kAllToAll, kPermute}) {
      SCOPED_TRACE(fmt::format("{} on a {}", Name(op), ToString(shape)));
      const bench::CollectiveProblem problem(op, shape, 1 << 16);
      const auto cycles = static_cast<double>(Cycles(pod, problem));
      EXPECT_GT(cycles, problem.Bound(pod.chip(), {}));
      EXPECT_NEAR(problem.Predicted(pod.chip(), {}) / cycles, 1, 0.3);
    }
  }
}

TEST(ManyChips, FinishAnAllReduce) {
  if (!HasRtl("tiny")) GTEST_SKIP() << "its RTL is not built";
  Pod pod = Open({"tiny"}, {8, 8});
  const bench::CollectiveProblem problem(kAllReduce, pod.shape(), 1 << 13);
  const double predicted = problem.Predicted(pod.chip(), {});
  EXPECT_NEAR(Cycles(pod, problem), predicted, predicted / 4);
}

}  // namespace
}  // namespace vtpu::pod_test
