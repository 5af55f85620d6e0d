// An AXI4-Lite manager. Its five channels stall independently, so data may come before its address.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "tb/harness/streams.h"

namespace vtpu::tb {

class AxiLiteHost {
 public:
  AxiLiteHost(Harness& harness, auto& pins)
      : harness_(harness),
        aw_(harness, {pins.s_axil_awvalid, pins.s_axil_awready},
            [&pins](uint32_t offset) { pins.s_axil_awaddr = offset; }),
        w_(harness, {pins.s_axil_wvalid, pins.s_axil_wready},
           [&pins](const Pair& beat) {
             pins.s_axil_wdata = beat.first;
             pins.s_axil_wstrb = beat.second;
           }),
        ar_(harness, {pins.s_axil_arvalid, pins.s_axil_arready},
            [&pins](uint32_t offset) { pins.s_axil_araddr = offset; }),
        b_(
            harness, "B", {pins.s_axil_bvalid, pins.s_axil_bready}, [&pins] { return pins.s_axil_bresp; },
            [this](uint8_t response) { Answer(writes_, response); }),
        r_(
            harness, "R", {pins.s_axil_rvalid, pins.s_axil_rready},
            [&pins] { return Pair{pins.s_axil_rdata, pins.s_axil_rresp}; },
            [this](const Pair& beat) {
              Answer(reads_, beat.second);
              data_.push_back(beat.first);
            }) {}

  // These two do not wait, so transactions follow one another as closely as the port allows.
  void PostWrite(uint32_t offset, uint32_t value, uint8_t strobes = 0xf) {
    aw_.Send(offset);
    w_.Send({value, strobes});
    ++writes_;
  }

  void PostRead(uint32_t offset) {
    ar_.Send(offset);
    ++reads_;
  }

  // Waits for all responses, and returns the reads' data.
  std::vector<uint32_t> Collect() {
    harness_.RunUntil("a response", [this] { return writes_ == 0 && reads_ == 0; });
    harness_.Require(aw_.idle() && w_.idle() && ar_.idle(), "a response came before its request");
    return std::exchange(data_, {});
  }

  void Write(uint32_t offset, uint32_t value, uint8_t strobes = 0xf) {
    PostWrite(offset, value, strobes);
    Collect();
  }

  uint32_t Read(uint32_t offset) {
    PostRead(offset);
    return Collect().back();
  }

 private:
  using Pair = std::pair<uint32_t, uint8_t>;  // Data, with its strobes or its response.

  void Answer(int& unanswered, uint8_t response) {
    harness_.Require(unanswered-- > 0, "a response that nothing asked for");
    harness_.Require(response == 0, "response {} is not OKAY", response);
  }

  Harness& harness_;
  int writes_ = 0;
  int reads_ = 0;
  std::vector<uint32_t> data_;
  Source<uint32_t> aw_;
  Source<Pair> w_;
  Source<uint32_t> ar_;
  Sink<uint8_t> b_;
  Sink<Pair> r_;
};

}  // namespace vtpu::tb
