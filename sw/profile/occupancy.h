#pragma once

#include <cstdint>
#include <vector>

#include "sw/profile/series.h"

namespace vtpu::profile {

// How much of the buffer is in use: a byte counts from its write to the last read of that value.
class Occupancy {
 public:
  Occupancy(size_t buffer_bytes, size_t most_bins) : touched_(buffer_bytes), changes_(most_bins, 0) {}

  void Write(uint64_t cycle, uint32_t address, size_t bytes);
  void Read(uint64_t cycle, uint32_t address, size_t bytes);

  // The mean in each bin, for a run of that many cycles. Bins are those of any Series of `most_bins`.
  std::vector<double> Means(uint64_t cycles) const;

 private:
  // Steps of the count. Their sum and their moment about cycle 0 give a bin's exact mean.
  struct Changes {
    double bytes = 0;
    double moment = 0;

    Changes& operator+=(const Changes& other) {
      bytes += other.bytes;
      moment += other.moment;
      return *this;
    }
  };

  void Change(uint64_t cycle, double bytes) { changes_.At(cycle) += {bytes, bytes * cycle}; }

  std::vector<uint64_t> touched_;  // One more than the cycle of each byte's last access; 0 until written.
  Series<Changes> changes_;
};

}  // namespace vtpu::profile
