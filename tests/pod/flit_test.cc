// The bytes on a link's pins, as docs/pods.md gives them.
#include <gmock/gmock.h>

#include <cstring>

#include "sim/chip/built_presets.h"
#include "sim/chip/register_master.h"
#include "sw/isa/instruction.h"
#include "tests/pod/pods.h"

namespace vtpu::pod_test {
namespace {

uint32_t Crc32c(std::span<const uint8_t> bytes) {
  uint32_t crc = ~0U;
  for (const uint8_t byte : bytes) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0x82f63b78;
  }
  return ~crc;
}

// Plays the neighbour to the east of a chip that runs no program.
class Flits : public testing::Test {
 protected:
  static constexpr int kHeaderBytes = 6, kCheckedBytes = kHeaderBytes + 1, kBytes = kCheckedBytes + 4;

  Flits() {
    pins_.reset = true;
    chip_->Tick(pins_);
    chip_->Tick(pins_);
    pins_.reset = false;
    pins_.links.tx_ready = 1;
    sim::RegisterMaster master({});
    master.StartWrite(isa::registers::kLinks, isa::LinkSettings{.enabled = Bit(isa::Link::kEast)}.Pack());
    for (bool done = false; !done; chip_->Tick(pins_)) done = master.Cycle(pins_.registers).has_value();
  }

  static sim::FlitBytes Flit(const isa::FlitHeader& header, uint8_t payload = 0) {
    sim::FlitBytes flit = {};
    const uint64_t bits = header.Pack();
    std::memcpy(flit.data(), &bits, kHeaderBytes);
    flit[kHeaderBytes] = payload;
    const uint32_t crc = Crc32c(std::span(flit).first(kCheckedBytes));
    std::memcpy(&flit[kCheckedBytes], &crc, sizeof crc);
    return flit;
  }

  std::vector<sim::FlitBytes> AnswersTo(const sim::FlitBytes& flit) {
    std::vector<sim::FlitBytes> answers;
    pins_.links.rx[0] = flit;
    pins_.links.rx_valid = 1;
    do {
      chip_->Tick(pins_);
      pins_.links.rx_valid = 0;
      if (pins_.links.tx_valid != 0) answers.push_back(pins_.links.tx[0]);
    } while (!pins_.idle);
    return answers;
  }

  std::unique_ptr<sim::ClockedChip> chip_ = sim::MakerOf("odd")(1);
  sim::Pins pins_;
};

TEST_F(Flits, EndInTheStandardCrc) {
  ASSERT_EQ(Crc32c(std::to_array<uint8_t>({'1', '2', '3', '4', '5', '6', '7', '8', '9'})), 0xe3069283);
  EXPECT_THAT(AnswersTo(Flit({.data = true}, 0xa5)), testing::ElementsAre(Flit({.expected = 1})));
}

TEST_F(Flits, WithAnyWrongBitAreIgnored) {
  for (int bit = 0; bit < 8 * kBytes; ++bit) {
    sim::FlitBytes flit = Flit({.data = true, .asks = true});
    flit[bit / 8] ^= 1 << bit % 8;
    EXPECT_THAT(AnswersTo(flit), testing::IsEmpty()) << bit;
  }
  EXPECT_THAT(AnswersTo(Flit({.asks = true})), testing::ElementsAre(Flit({})));
}

TEST_F(Flits, AreTakenOnlyInOrderAndAGapIsReportedOnce) {
  EXPECT_THAT(AnswersTo(Flit({.data = true, .number = 1})), testing::ElementsAre(Flit({.missed = true})));
  EXPECT_THAT(AnswersTo(Flit({.data = true, .number = 2})), testing::ElementsAre(Flit({})));
  for (int copy = 0; copy < 2; ++copy) {
    EXPECT_THAT(AnswersTo(Flit({.data = true})), testing::ElementsAre(Flit({.expected = 1})));
  }
}

}  // namespace
}  // namespace vtpu::pod_test
