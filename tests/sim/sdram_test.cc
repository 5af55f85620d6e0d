// Each rule of the SDRAM model, just broken and just kept.
#include "sim/board/sdram.h"

#include <gmock/gmock.h>

#include <string>

#include "sw/support/error.h"

namespace vtpu::sim {
namespace {

using enum SdramCommand;

constexpr uint32_t kA10 = 1 << 10;
constexpr SdramPins kCloseAll = {.command = kPrecharge, .address = kA10};
constexpr SdramPins kOpen = {.command = kActive};
constexpr SdramPins kClose = {.command = kPrecharge};
constexpr SdramPins kGet = {.command = kRead};
constexpr SdramPins kPut = {.command = kWrite, .data = 0x1234};
constexpr SdramPins kAutoRefresh = {.command = kRefresh};
constexpr int kPause = 20'000;  // Edges are 10 ns apart, unless a test says otherwise.
constexpr int kAmple = 10;

SdramPins Mode(uint32_t latency) { return {.command = kLoadMode, .address = latency << 4}; }

class Driver {
 public:
  explicit Driver(const SdramPart& part = kUlx3sSdram, int megahertz = 100)
      : sdram_(part, megahertz * int64_t{1'000'000}) {}

  // Gives `pins` that many edges after the last ones.
  Driver& After(int edges, const SdramPins& pins = {}) {
    for (int edge = 1; edge <= edges; ++edge) data = sdram_.Edge(edge == edges ? pins : idle_);
    if (pins.command != kNop) idle_.masks = 0;
    return *this;
  }
  Driver& Then(const SdramPins& pins) { return After(kAmple, pins); }

  Driver& Refreshed(int times) {
    After(2 * kPause, kCloseAll);
    for (int i = 0; i < times; ++i) Then(kAutoRefresh);
    return *this;
  }
  Driver& Started(int latency = 2) { return Refreshed(8).Then(Mode(latency)); }

  // The message with which the model refuses `pins`, if it does. The driver stays as it was.
  std::string Refusal(int edges, const SdramPins& pins) const {
    try {
      Driver(*this).After(edges, pins);
    } catch (const DeviceError& error) {
      return error.what();
    }
    return "";
  }

  void Refuses(const SdramPins& pins, const char* reason, int edges = kAmple) const {
    EXPECT_THAT(Refusal(edges, pins), testing::HasSubstr(reason));
  }

  void NeedsGap(int edges, const SdramPins& pins, const char* rule) const {
    Refuses(pins, rule, edges - 1);
    EXPECT_EQ(Refusal(edges, pins), "") << rule;
  }

  uint32_t data = 0;

 private:
  Sdram sdram_;
  SdramPins idle_ = {.masks = 0xf};  // DQM is high until the first command.
};

TEST(Sdram, PartsHaveTheirSizes) {
  EXPECT_EQ(kUlx3sSdram.bytes(), 32 << 20);
  EXPECT_EQ(kColorlightI9Sdram.bytes(), 8 << 20);
  EXPECT_EQ(kTangNano20kSdram.bytes(), 8 << 20);
}

TEST(Sdram, ChecksPowerUp) {
  Driver().NeedsGap(kPause + 1, kCloseAll, "the pause at power-up");
  Driver().After(kPause, {.clock_enable = false}).NeedsGap(kPause + 1, kCloseAll, "the pause at power-up");
  EXPECT_EQ(Driver().Refusal(1, {.selected = false, .command = kLoadMode, .masks = 3}), "");
  Driver().Refuses({.masks = 1}, "DQM is low");
  Driver().Refuses(kAutoRefresh, "bank 0 is not precharged", 2 * kPause);
  Driver().Refuses(kGet, "before the mode register", 2 * kPause);
  Driver().Refreshed(8).Refuses(kOpen, "before the mode register");
  Driver().Refreshed(7).Then(Mode(2)).Refuses(kOpen, "7 of the 8 refreshes");
  Driver().Started().Refuses({.clock_enable = false}, "CKE is low");
}

TEST(Sdram, ChecksTheModeRegister) {
  Driver().Refreshed(8).Refuses(Mode(1), "the CAS latency is 1");
  Driver().Refreshed(8).Refuses({.command = kLoadMode, .address = 0x23}, "mode 0x23");
  Driver().Refreshed(8).Refuses({.command = kLoadMode, .bank = 1, .address = 0x20}, "of bank 1");
  Driver(kUlx3sSdram, 101).Refreshed(8).Refuses(Mode(2), "needs a clock period of 10 ns");
  Driver(kUlx3sSdram, 143).Refreshed(0).Refuses(Mode(3), "needs a clock period of 7 ns");
  Driver().Started().Then(kOpen).Refuses(Mode(2), "bank 0 is not precharged");
}

TEST(Sdram, ChecksEachGap) {
  Driver().Started().NeedsGap(2, kOpen, "tMRD");
  Driver(kUlx3sSdram, 27).Started().NeedsGap(2, kOpen, "tMRD");
  Driver().Started().Then(kAutoRefresh).NeedsGap(7, kOpen, "tRFC");
  Driver opened = Driver().Started().Then(kOpen);
  opened.NeedsGap(3, kGet, "READ comes 20.0 ns after ACTIVE, but tRCD is 21.0 ns");
  opened.NeedsGap(3, kPut, "tRCD");
  opened.NeedsGap(5, kClose, "tRAS");
  opened.NeedsGap(5, {.command = kPrecharge, .bank = 2, .address = kA10}, "tRAS");
  opened.NeedsGap(2, {.command = kActive, .bank = 1}, "tRRD");
  opened.Then(kPut).NeedsGap(2, kClose, "tWR");
  opened.Then(kClose).NeedsGap(3, kOpen, "tRP");
  opened.NeedsGap(3, kAutoRefresh, "tRP");
  Driver(kUlx3sSdram, 27).Started().Then(kOpen).Then(kPut).NeedsGap(2, kClose, "tWR");

  SdramPart slow = kUlx3sSdram;
  slow.rc_ns = 90;
  slow.wr_ns = 30;
  Driver(slow).Started().Then(kOpen).After(5, kClose).NeedsGap(4, kOpen, "tRC is");
  Driver(slow).Started().Then(kOpen).Then(kPut).NeedsGap(3, kClose, "tWR");
}

TEST(Sdram, ChecksTheBanksStates) {
  const Driver opened = Driver().Started().Then({.command = kActive, .bank = 2, .address = 77});
  opened.Refuses({.command = kActive, .bank = 2}, "bank 2 has row 77 open");
  opened.Refuses(kGet, "READ comes while bank 0 has no open row");
  opened.Refuses(kPut, "WRITE comes while bank 0 has no open row");
  opened.Refuses(kAutoRefresh, "bank 2 is not precharged");
  opened.Refuses({.command = kRead, .bank = 2, .address = kA10}, "auto precharge");
}

TEST(Sdram, ChecksDeadlines) {
  Driver steady = Driver().Started();
  for (int i = 0; i < 200; ++i) steady.After(780, kAutoRefresh);
  Driver late = steady;
  for (int i = 0; i < 70; ++i) late.After(790, kAutoRefresh);
  EXPECT_EQ(steady.Refusal(1500, kAutoRefresh), "");
  steady.Refuses({}, "refresh is a whole interval late", 1600);
  late.Refuses({}, "refresh is a whole interval late", 900);

  SdramPart patient = kUlx3sSdram;
  patient.refresh_interval_ns = 1'000'000;
  const Driver opened = Driver(patient).Started().Then(kOpen);
  EXPECT_EQ(opened.Refusal(10'000, kClose), "");
  opened.Refuses(kClose, "the longest tRAS", 10'001);
}

TEST(Sdram, ChecksTheDataBus) {
  Driver driver = Driver().Started().Then(kOpen);
  driver.Refuses({.command = kWrite}, "nothing drives DQ");
  driver.Then(kGet).Refuses(kPut, "cuts off a READ", 1);
  driver.Refuses({.data = 0}, "contention", 1);
  driver.NeedsGap(4, kPut, "contention");
  Driver(kColorlightI9Sdram)
      .Started()
      .Then(kOpen)
      .Refuses({.command = kWrite, .masks = 1, .data = 0}, "ties DQM low");
}

TEST(Sdram, DrivesDataForOneEdgeAfterItsLatency) {
  for (const int latency : {2, 3}) {
    Driver driver = Driver().Started(latency).Then(kOpen).Then(kPut).Then(kGet);
    for (int edge = 1; edge <= 4; ++edge) EXPECT_EQ(driver.After(1).data == 0x1234, edge == latency - 1);
  }
}

TEST(Sdram, MasksBytes) {
  Driver driver = Driver().Started().Then(kOpen).Then(kPut);
  driver.Then({.command = kWrite, .masks = 2, .data = 0xabcd});
  EXPECT_EQ(driver.Then(kGet).After(1).data, 0x12cd);
  const uint32_t masked = driver.Then({.command = kRead, .masks = 1}).After(1).data;
  EXPECT_EQ(masked >> 8, 0x12);
  EXPECT_NE(masked & 0xff, 0xcd);
}

}  // namespace
}  // namespace vtpu::sim
