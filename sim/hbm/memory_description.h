// What `--memory` selects: the simulated chip's clock, and its memory's organisation and timing.
#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

namespace vtpu {

// In cycles of the memory's clock, under JEDEC's names. `_l` applies within a bank group, `_s` between
// groups.
struct DramTiming {
  int burst = 2;  // One request's time on the data bus.
  int cl = 14;    // Read to data.
  int cwl = 4;    // Write to data.
  int rcd = 14;   // Activate to read or write.
  int ras = 34;   // Activate to precharge.
  int rp = 14;    // Precharge to activate or refresh.
  int rrd_l = 6;  // Activate to activate.
  int rrd_s = 4;
  int faw = 30;   // The window that holds at most four activates.
  int ccd_l = 2;  // Read to read, and write to write.
  int ccd_s = 1;
  int rtrs = 2;   // End of read data to start of write data.
  int wtr_l = 8;  // End of write data to read.
  int wtr_s = 6;
  int rtp = 5;      // Read to precharge.
  int wr = 16;      // End of write data to precharge.
  int rfc = 260;    // Refresh to activate.
  int refi = 3900;  // Refresh to refresh.

  bool operator==(const DramTiming&) const = default;
};

// The defaults are a 1 GHz chip on one 8 GiB stack of HBM2.
struct MemoryDescription {
  static constexpr int kRequestBytes = 64;

  // Every access takes least_latency(), and bandwidth is unlimited.
  bool ideal = false;

  double chip_clock_mhz = 1000;
  double memory_clock_mhz = 1000;

  // All powers of two.
  int channels = 8;
  int bank_groups = 4;
  int banks_per_group = 4;
  int rows = 32768;
  int row_bytes = 2048;

  DramTiming timing;

  int banks_per_channel() const { return bank_groups * banks_per_group; }
  uint64_t capacity() const { return uint64_t{1} * channels * banks_per_channel() * rows * row_bytes; }
  uint64_t chip_period_ps() const { return std::llround(1e6 / chip_clock_mhz); }
  uint64_t memory_period_ps() const { return std::llround(1e6 / memory_clock_mhz); }
  // Memory cycles from a read command to the end of its data. No access is answered sooner.
  int least_latency() const { return timing.cl + timing.burst; }

  bool operator==(const MemoryDescription&) const = default;
};

// Takes the argument of `--memory`: "ideal", or the path of a TOML file. Throws InputError.
MemoryDescription LoadMemoryDescription(const std::string& argument);

// Keys that `text` leaves out keep their defaults. Errors start with `file_name` and the line.
MemoryDescription ParseMemoryDescription(std::string_view text, std::string_view file_name);

}  // namespace vtpu
