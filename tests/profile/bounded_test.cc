// The containers that keep a long run's records small.
#include <gtest/gtest.h>

#include <numeric>
#include <random>

#include "sw/profile/occupancy.h"
#include "sw/profile/series.h"
#include "sw/profile/track.h"
#include "sw/profile/traffic.h"

namespace vtpu::profile {
namespace {

TEST(SeriesTest, WidensItsBinsAndKeepsTheirSums) {
  Series<int> series(4, 0);
  for (int cycle = 0; cycle < 10; ++cycle) series.At(cycle) += cycle;
  EXPECT_EQ(series.width(), 4U);
  EXPECT_EQ(series.bins(), (std::vector{6, 22, 17}));
}

TEST(TrackTest, JoinsLikeCyclesAndDropsTheMiddle) {
  Track track(4);
  for (uint32_t cycle = 0; cycle < 30; ++cycle) track.Extend(cycle, cycle / 3);
  EXPECT_EQ(track.dropped(), 6U);
  EXPECT_EQ(track.head().back().end, 6U);
  EXPECT_EQ(track.tail().front().begin, 24U);
  EXPECT_EQ(track.tail().back().end, 30U);
}

TEST(TrafficTest, LateHitsGoBackToTheirRequests) {
  const std::vector<Traffic> bins =
      WithHitsAtRequests({{.requests = 4}, {.row_hits = 2}, {.requests = 2, .row_hits = 3}});
  EXPECT_EQ(bins[0].RowHitShare(), 0.75);
  EXPECT_EQ(bins[1].row_hits, 0U);
  EXPECT_EQ(bins[2].RowHitShare(), 1);
}

TEST(OccupancyTest, EqualsACountOfTheBytesThatAreReadAgain) {
  constexpr uint32_t kBytes = 32, kCycles = 203;
  struct Access {
    bool writes;
    uint32_t address, bytes;
  };
  std::mt19937 random(1);
  std::vector<Access> accesses;
  Occupancy occupancy(kBytes, 16);
  for (uint32_t cycle = 0; cycle < kCycles; ++cycle) {
    const auto below = [&](uint32_t limit) { return static_cast<uint32_t>(random() % limit); };
    const auto [writes, address, bytes] =
        accesses.emplace_back(Access{below(3) == 0, below(kBytes), 1 + below(8)});
    writes ? occupancy.Write(cycle, address, bytes) : occupancy.Read(cycle, address, bytes);
  }

  std::vector<double> counts(kCycles);
  for (uint32_t byte = 0; byte < kBytes; ++byte) {
    const auto touches = [&](const Access& access) { return byte - access.address < access.bytes; };
    bool written = false;
    for (uint32_t cycle = 0; cycle < kCycles; ++cycle) {
      written |= accesses[cycle].writes && touches(accesses[cycle]);
      const auto next = std::find_if(accesses.begin() + cycle + 1, accesses.end(), touches);
      counts[cycle] += written && next != accesses.end() && !next->writes;
    }
  }

  const std::vector<double> means = occupancy.Means(kCycles);
  ASSERT_EQ(means.size(), 13U);
  for (uint32_t bin = 0; bin < means.size(); ++bin) {
    const auto first = counts.begin() + 16L * bin, last = counts.begin() + std::min(16 * bin + 16, kCycles);
    EXPECT_DOUBLE_EQ(means[bin], std::accumulate(first, last, 0.0) / (last - first)) << "bin " << bin;
  }
}

}  // namespace
}  // namespace vtpu::profile
