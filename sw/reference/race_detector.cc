#include "sw/reference/race_detector.h"

#include <algorithm>

#include "sw/reference/trap.h"

namespace vtpu::reference {

void Join(Clock& clock, const Clock& other) {
  for (int unit = 0; unit < isa::kUnits; ++unit) clock[unit] = std::max(clock[unit], other[unit]);
}

void RaceDetector::Add(isa::Unit unit, uint32_t word, const Clock& clock, const Touched& touched) {
  for (int space = 0; space < kSpaces; ++space) {
    for (const Range range : touched.reads[space].Ranges())
      AddRange(space, range, {unit, word, false}, clock);
    for (const Range range : touched.writes[space].Ranges())
      AddRange(space, range, {unit, word, true}, clock);
  }
}

void RaceDetector::AddRange(int space, Range range, const Access& access, const Clock& clock) {
  for (int other = 0; other < isa::kUnits; ++other) {
    for (const bool other_writes : {true, false}) {
      if (!other_writes && !access.writes) continue;
      if (const auto entry = history(space, other, other_writes).FindNewer(range, clock[other])) {
        throw RaceFound({.space = static_cast<isa::Space>(space),
                         .address = std::max(range.begin, entry->range.begin),
                         .first = {static_cast<isa::Unit>(other), entry->word, other_writes},
                         .second = access});
      }
    }
  }
  const int unit = static_cast<int>(access.unit);
  history(space, unit, access.writes).Assign({range, clock[unit], access.word});
}

void RaceDetector::History::Assign(const Entry& entry) {
  newest_ = entry.instruction;
  const auto [begin, end] = entry.range;
  auto next = by_end_.upper_bound(begin);
  if (next != by_end_.end() && next->second.range.begin < begin) {
    Entry before = next->second;
    before.range.end = begin;
    by_end_.emplace_hint(next, begin, before);
  }
  while (next != by_end_.end() && next->first <= end) next = by_end_.erase(next);
  if (next != by_end_.end()) next->second.range.begin = std::max(next->second.range.begin, end);
  by_end_.emplace_hint(next, end, entry);
}

std::optional<RaceDetector::History::Entry> RaceDetector::History::FindNewer(Range range,
                                                                             uint64_t known) const {
  if (newest_ <= known) return std::nullopt;
  for (auto at = by_end_.upper_bound(range.begin); at != by_end_.end() && at->second.range.begin < range.end;
       ++at) {
    if (at->second.instruction > known) return at->second;
  }
  return std::nullopt;
}

}  // namespace vtpu::reference
