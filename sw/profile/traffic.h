#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <ranges>
#include <vector>

#include "sim/trace/observer.h"

namespace vtpu::profile {

// What moved in some cycles.
struct Traffic {
  uint64_t cycles = 0;
  uint64_t mxu_rows = 0;  // The cycles in which the MXU took a row.
  uint64_t bytes_read = 0;
  uint64_t bytes_written = 0;
  uint64_t requests = 0;  // To the memory model.
  uint64_t row_hits = 0;
  std::array<uint64_t, isa::kNames<isa::Link>.size()> link_bytes = {};  // Sent for the first time.
  uint64_t retries = 0;                                                 // Flits sent again, on any link.

  void Count(const sim::ChipState& state) {
    ++cycles;
    mxu_rows += state.units[static_cast<size_t>(isa::Unit::kMatrix)].activity == isa::Activity::kBusy;
    bytes_read += state.bytes_read;
    bytes_written += state.bytes_written;
    for (size_t link = 0; link < link_bytes.size(); ++link) {
      const auto [bytes, repeats] = state.links[link];
      link_bytes[link] += repeats ? 0 : bytes;
      retries += repeats;
    }
  }

  Traffic& operator+=(const Traffic& other) {
    cycles += other.cycles;
    mxu_rows += other.mxu_rows;
    bytes_read += other.bytes_read;
    bytes_written += other.bytes_written;
    requests += other.requests;
    row_hits += other.row_hits;
    for (size_t link = 0; link < link_bytes.size(); ++link) link_bytes[link] += other.link_bytes[link];
    retries += other.retries;
    return *this;
  }

  double PerCycle(uint64_t count) const { return cycles == 0 ? 0 : static_cast<double>(count) / cycles; }

  double RowHitShare() const { return requests == 0 ? 0 : static_cast<double>(row_hits) / requests; }
};

// The memory model counts a request when it arrives, and its hit when it is served. This moves the hits that
// a bin has no requests for back to the bins before it.
inline std::vector<Traffic> WithHitsAtRequests(std::vector<Traffic> bins) {
  uint64_t hits = 0;
  for (Traffic& bin : std::views::reverse(bins)) {
    hits += bin.row_hits;
    bin.row_hits = std::min(hits, bin.requests);
    hits -= bin.row_hits;
  }
  return bins;
}

// Turns the memory model's totals into what is new since they were last seen.
class MemoryMeter {
 public:
  Traffic Advance(const hbm::Counters& totals) {
    const Traffic news = {.requests = totals.reads + totals.writes - seen_.reads - seen_.writes,
                          .row_hits = totals.row_hits - seen_.row_hits};
    seen_ = totals;
    return news;
  }

 private:
  hbm::Counters seen_;
};

}  // namespace vtpu::profile
