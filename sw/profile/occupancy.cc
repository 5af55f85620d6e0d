#include "sw/profile/occupancy.h"

#include <algorithm>
#include <span>

namespace vtpu::profile {
namespace {

// An access that is about to fault may reach past the buffer.
std::span<uint64_t> Clipped(std::span<uint64_t> all, size_t first, size_t count) {
  first = std::min(first, all.size());
  return all.subspan(first, std::min(count, all.size() - first));
}

}  // namespace

void Occupancy::Write(uint64_t cycle, uint32_t address, size_t bytes) {
  std::ranges::fill(Clipped(touched_, address, bytes), cycle + 1);
}

// Only a read shows that a byte has been in use since it was last touched.
void Occupancy::Read(uint64_t cycle, uint32_t address, size_t bytes) {
  const std::span<uint64_t> span = Clipped(touched_, address, bytes);
  for (auto first = span.begin(); first != span.end();) {
    const uint64_t touched = *first;
    const auto last = std::find_if(first, span.end(), [&](uint64_t other) { return other != touched; });
    if (touched != 0) {
      Change(touched - 1, last - first);
      Change(cycle, first - last);
      std::fill(first, last, cycle + 1);
    }
    first = last;
  }
}

std::vector<double> Occupancy::Means(uint64_t cycles) const {
  if (cycles == 0) return {};
  Series<Changes> changes = changes_;
  changes.At(cycles - 1);
  std::vector<double> means;
  double level = 0;
  for (uint64_t begin = 0; begin < cycles; begin += changes.width()) {
    const Changes& bin = changes.bins()[means.size()];
    const uint64_t end = std::min(begin + changes.width(), cycles);
    means.push_back(level + (bin.bytes * end - bin.moment) / (end - begin));
    level += bin.bytes;
  }
  return means;
}

}  // namespace vtpu::profile
