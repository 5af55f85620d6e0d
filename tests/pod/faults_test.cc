// Whatever goes wrong between chips ends in a fault that names a chip and a link, and the pod then works
// again.
#include <gmock/gmock.h>

#include "sw/isa/assembler.h"
#include "tests/pod/pods.h"
#include "tests/refusal.h"

namespace vtpu::pod_test {
namespace {

using enum isa::Fault;
using enum isa::Link;
using isa::Unit;
using testing::HasSubstr;

constexpr const char* kSendEast = "send east=0 east_bytes=100\nhalt";
constexpr const char* kReceiveWest = "receive west=0 west_bytes=100\nhalt";

// Keeps the sequencer busy for far longer than a link's patience.
constexpr const char* kLongWork = "move r2, 5000\nagain:\nshl r3, r3, 31\nsub r2, r2, 1\nbne r2, r0, again\n";

class Faults : public testing::TestWithParam<Target> {
 protected:
  static ChipFault FaultOf(Pod& pod, const std::vector<std::string>& texts) {
    try {
      RunTexts(pod, texts);
    } catch (const ChipFault& fault) {
      ExpectWorks(pod);
      return fault;
    }
    throw std::logic_error("there was no fault");
  }

  // A byte that was left in a link would arrive in place of these.
  static void ExpectWorks(Pod& pod) {
    const PodResult result =
        RunTexts(pod, {"move r2, 12345\nwrite 0, r2\nsend north=0 north_bytes=4\nhalt",
                       ".output y int32[1]\nreceive south=0 south_bytes=4 signals=store\n"
                       "store waits=receive memory=y bytes=4\nhalt"});
    EXPECT_THAT(result.outputs[1][0].values<int32_t>(), testing::ElementsAre(12345));
  }

  static auto Is(isa::Fault cause, int chip, Unit unit, isa::Link link) {
    return testing::AllOf(
        testing::Property(&ChipFault::cause, cause), testing::Property(&ChipFault::chip, chip),
        testing::Property(&ChipFault::unit, unit), testing::Property(&ChipFault::link, link));
  }

  static std::string Send(const char* link, int bytes) {
    return fmt::format("send {0}=0 {0}_bytes={1}\nhalt", link, bytes);
  }
  static std::string Receive(const char* link, int bytes) {
    return fmt::format("receive {0}=0 {0}_bytes={1}\nhalt", link, bytes);
  }

  Pod mesh_ = Open(GetParam(), {2, 2, false}, {.latency = 4});
};

INSTANTIATE_TEST_SUITE_P(Pod, Faults, testing::ValuesIn(Targets({"tiny", "odd"})),
                         testing::PrintToStringParamName());

TEST_P(Faults, ALinkThatLeadsNowhere) {
  const ChipFault fault = FaultOf(mesh_, {"halt", "halt", kSendEast});
  EXPECT_THAT(fault, Is(kLinkDead, 2, Unit::kSend, kEast));
  EXPECT_THAT(fault.what(),
              testing::ContainsRegex(R"(^chip 2 \(1, 0\) stopped .* its east link leads to no chip)"));
  EXPECT_THAT(FaultOf(mesh_, {kReceiveWest}), Is(kLinkDead, 0, Unit::kReceive, kWest));
}

TEST_P(Faults, ADeadLink) {
  if (GetParam().backend == Backend::kIsa) GTEST_SKIP() << "its links are perfect";
  Pod pod = Open(GetParam(), {2, 2, false}, {.latency = 4, .dead = {{2, kWest}}});
  const ChipFault fault = FaultOf(pod, {kSendEast, "halt", std::string(kLongWork) + kReceiveWest});
  EXPECT_THAT(fault, Is(kLinkDead, 0, Unit::kSend, kEast));
  EXPECT_THAT(fault.what(), HasSubstr("its east link leads to chip 2 (1, 0), and nothing answers on it"));
}

TEST_P(Faults, APartnerThatHasHaltedOrNeverRan) {
  EXPECT_THAT(FaultOf(mesh_, {"halt", "halt", kReceiveWest}), Is(kLinkPartner, 2, Unit::kReceive, kWest));
  // The links hold so few bytes, so it is the halt that waits.
  const ChipFault fault = FaultOf(mesh_, {Send("north", 3)});
  EXPECT_THAT(fault, Is(kLinkPartner, 0, Unit::kSend, kNorth));
  EXPECT_THAT(fault.what(), HasSubstr("leads to chip 1 (0, 1), which runs no program"));
}

TEST_P(Faults, ARunOfAnotherLength) {
  const int parcel = mesh_.chip().parcel_bytes();
  for (const auto& [sent, expected] : {std::pair(3, 4), {4, 3}, {parcel, 2 * parcel}, {2 * parcel, parcel}}) {
    EXPECT_THAT(FaultOf(mesh_, {Send("north", sent), Receive("south", expected)}),
                Is(kLinkLength, 1, Unit::kReceive, kSouth));
  }
}

TEST_P(Faults, ARunOutsideTheBuffer) {
  const ChipFault sender =
      FaultOf(mesh_, {"send north=buffer_bytes - 99 north_bytes=100\nhalt", Receive("south", 100)});
  EXPECT_THAT(std::tuple(sender.cause(), sender.chip(), sender.unit()),
              std::tuple(kBufferRange, 0, Unit::kSend));
  const ChipFault receiver = FaultOf(mesh_, {Send("north", 100), "receive south=-1 south_bytes=100\nhalt"});
  EXPECT_THAT(std::tuple(receiver.cause(), receiver.chip(), receiver.unit()),
              std::tuple(kBufferRange, 1, Unit::kReceive));
}

TEST_P(Faults, ChipsThatWaitInACircle) {
  const ChipFault fault =
      FaultOf(mesh_, {Receive("north", 4), Receive("east", 4), Receive("west", 4), Receive("south", 4)});
  EXPECT_EQ(fault.cause(), kLinkDeadlock);
}

TEST_P(Faults, AreNotMadeOfAChainOfChipsThatWaitForOneThatWorks) {
  const auto pass_on = [](const char* from, const char* to) {
    return fmt::format(
        "receive {0}=0 {0}_bytes=100 signals=send\nsend waits=receive {1}=0 {1}_bytes=100\nhalt", from, to);
  };
  const PodResult result = RunTexts(mesh_, {kLongWork + Send("north", 100), pass_on("south", "east"),
                                            Receive("north", 100), pass_on("west", "south")});
  if (result.profile.timed) {
    EXPECT_GT(result.profile.counters.cycles, 150'000);
  }
}

// So a program that the ISA model finishes cannot deadlock on the chip, and the other way round.
TEST_P(Faults, ALinkHoldsExactlyTwiceItsFlits) {
  const auto sends_first = [](int bytes) {
    const auto text = [&](const char* link) {
      return fmt::format(
          "send {0}=0 {0}_bytes={1} signals=receive\nreceive waits=send {0}=0 {0}_bytes={1}\nhalt", link,
          bytes);
    };
    return std::vector{text("north"), text("south")};
  };
  const int room = 2 * mesh_.chip().link_flits * mesh_.chip().link_bytes;
  RunTexts(mesh_, sends_first(room));
  EXPECT_EQ(FaultOf(mesh_, sends_first(room + 1)).cause(), kLinkDeadlock);
}

TEST_P(Faults, TheFirstIsReportedAndNotThoseThatFollowFromIt) {
  const ChipFault fault = FaultOf(mesh_, {Receive("north", 4), "load bytes=0\nhalt"});
  EXPECT_THAT(std::pair(fault.cause(), fault.chip()), std::pair(kOperand, 1));
}

TEST_P(Faults, ADeadlineStopsEveryChip) {
  const isa::Program endless = isa::Assemble(
      "again:\nsend north=0 north_bytes=9\nreceive south=64 south_bytes=9\njump again", "test", mesh_.chip());
  Pod ring = Open(GetParam(), {1, 2});
  EXPECT_THAT(
      [&] { PodExecutable(ring, {&endless, 1}).Run(std::vector<std::vector<Tensor>>(2), Deadline{3000}); },
      testing::ThrowsMessage<Timeout>(testing::ContainsRegex("within 3000 .* chip 0 at word .*, chip 1 at")));
  ExpectWorks(ring);
}

TEST(IsaPod, FindsARaceWithinAReceiveAndWithOtherUnits) {
  Pod pod = Open({"tiny", Backend::kIsa}, {2, 1});
  for (const char* receiver : {"receive east=0 east_bytes=8 west=7 west_bytes=8\nhalt",
                               "receive east=0 east_bytes=8 west=8 west_bytes=8\nread r2, 12\nhalt"}) {
    EXPECT_THAT([&] { RunTexts(pod, {"send east=0 east_bytes=8 west=0 west_bytes=8\nhalt", receiver}); },
                testing::ThrowsMessage<ChipFault>(HasSubstr("chip 1 (1, 0) stopped with a race")));
  }
}

TEST(Pods, AreRefusedIfTheyCannotExist) {
  EXPECT_THAT([] { Open({"ulx3s", Backend::kIsa}, {2, 1}); }, Refuses("'ulx3s' has no links"));
  EXPECT_THAT([] { Open({"odd"}, {0, 1}); }, Refuses("from 1 to 256 chips along each axis"));
  EXPECT_THAT([] { Open({"odd"}, {2, 1}, {.latency = 0}); }, Refuses("latency is from 1"));
  EXPECT_THAT([] { Open({"odd"}, {2, 1}, {.bandwidth = 2}); },
              Refuses("from 0.001 to 1 bytes a cycle, not 2"));
  EXPECT_THAT([] { Open({"odd"}, {2, 1}, {.dead = {{0, kNorth}}}); },
              Refuses("2x1 ring has no north link at chip 0"));
}

}  // namespace
}  // namespace vtpu::pod_test
