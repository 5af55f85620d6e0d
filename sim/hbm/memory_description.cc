#include "sim/hbm/memory_description.h"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <array>
#include <bit>
#include <vector>

#include "sw/support/error.h"
#include "sw/support/file.h"

namespace vtpu {
namespace {

struct ClockKey {
  std::string_view name;
  double MemoryDescription::* field;
};

struct SizeKey {
  std::string_view name;
  int MemoryDescription::* field;
  int least;
  int most;
};

struct TimingKey {
  std::string_view name;
  int DramTiming::* field;
  int least = 1;
};

constexpr auto kClockKeys = std::to_array<ClockKey>({
    {"chip_mhz", &MemoryDescription::chip_clock_mhz},
    {"memory_mhz", &MemoryDescription::memory_clock_mhz},
});

// A channel keeps its banks in a 64-bit set.
constexpr auto kSizeKeys = std::to_array<SizeKey>({
    {"channels", &MemoryDescription::channels, 1, 256},
    {"bank_groups", &MemoryDescription::bank_groups, 1, 8},
    {"banks_per_group", &MemoryDescription::banks_per_group, 1, 8},
    {"rows", &MemoryDescription::rows, 1, 1 << 24},
    {"row_bytes", &MemoryDescription::row_bytes, MemoryDescription::kRequestBytes, 1 << 16},
});

constexpr auto kTimingKeys = std::to_array<TimingKey>({
    {"burst", &DramTiming::burst},
    {"cl", &DramTiming::cl},
    {"cwl", &DramTiming::cwl, 0},
    {"rcd", &DramTiming::rcd},
    {"ras", &DramTiming::ras},
    {"rp", &DramTiming::rp},
    {"rrd_l", &DramTiming::rrd_l},
    {"rrd_s", &DramTiming::rrd_s},
    {"faw", &DramTiming::faw, 0},
    {"ccd_l", &DramTiming::ccd_l},
    {"ccd_s", &DramTiming::ccd_s},
    {"rtrs", &DramTiming::rtrs, 0},
    {"wtr_l", &DramTiming::wtr_l, 0},
    {"wtr_s", &DramTiming::wtr_s, 0},
    {"rtp", &DramTiming::rtp},
    {"wr", &DramTiming::wr, 0},
    {"rfc", &DramTiming::rfc, 0},
    {"refi", &DramTiming::refi},
});

constexpr double kSlowestClockMhz = 1;
constexpr double kFastestClockMhz = 10'000;
constexpr int kLongestTiming = 1'000'000;

[[noreturn]] void Fail(const toml::source_region& where, std::string_view cause) {
  throw InputError("{}:{}: {}", *where.path, where.begin.line, cause);
}

template <typename Key, size_t kCount>
const Key& FindKey(const std::array<Key, kCount>& keys, const toml::key& name) {
  std::vector<std::string_view> names;
  for (const Key& key : keys) {
    if (key.name == name.str()) return key;
    names.push_back(key.name);
  }
  Fail(name.source(),
       fmt::format("unknown key '{}'; expected one of {}", name.str(), fmt::join(names, ", ")));
}

int WholeNumber(std::string_view name, const toml::node& node, int least, int most) {
  const auto value = node.value_exact<int64_t>();
  if (!value) Fail(node.source(), fmt::format("{} must be a whole number", name));
  if (*value < least || *value > most) {
    Fail(node.source(), fmt::format("{} must be from {} to {}, not {}", name, least, most, *value));
  }
  return static_cast<int>(*value);
}

void ReadClock(const toml::key& name, const toml::node& node, MemoryDescription& memory) {
  const ClockKey& key = FindKey(kClockKeys, name);
  const double mhz = node.value_or(0.0);
  if (!(mhz >= kSlowestClockMhz && mhz <= kFastestClockMhz)) {
    Fail(node.source(),
         fmt::format("{} must be a number from {} to {}", key.name, kSlowestClockMhz, kFastestClockMhz));
  }
  memory.*key.field = mhz;
}

void ReadSize(const toml::key& name, const toml::node& node, MemoryDescription& memory) {
  const SizeKey& key = FindKey(kSizeKeys, name);
  const int size = WholeNumber(key.name, node, key.least, key.most);
  if (!std::has_single_bit<unsigned>(size)) {
    Fail(node.source(), fmt::format("{} must be a power of two, not {}", key.name, size));
  }
  memory.*key.field = size;
}

void ReadTiming(const toml::key& name, const toml::node& node, MemoryDescription& memory) {
  const TimingKey& key = FindKey(kTimingKeys, name);
  memory.timing.*key.field = WholeNumber(key.name, node, key.least, kLongestTiming);
}

struct Section {
  std::string_view name;
  void (*read)(const toml::key&, const toml::node&, MemoryDescription&);
};

constexpr auto kSections = std::to_array<Section>({
    {"clock", ReadClock},
    {"size", ReadSize},
    {"timing", ReadTiming},
});

// If refresh came round before a row could be opened and read, nothing would ever be answered. All the other
// delays in series, and a cycle to close each bank, are a safe bound on that.
void CheckRefreshLeavesTime(const MemoryDescription& memory, const toml::table& file) {
  int needed = memory.banks_per_channel();
  for (const TimingKey& key : kTimingKeys) {
    if (key.field != &DramTiming::refi) needed += memory.timing.*key.field;
  }
  if (memory.timing.refi > needed) return;
  const auto refi = file["timing"]["refi"];
  Fail((refi ? refi : file["timing"]).node()->source(),
       fmt::format("refi is {}, but must be over {} to leave time for an access between refreshes",
                   memory.timing.refi, needed));
}

toml::table ParseToml(std::string_view text, std::string_view file_name) {
  try {
    return toml::parse(text, file_name);
  } catch (const toml::parse_error& error) {
    throw InputError("{}:{}: {}", file_name, error.source().begin.line, error.description());
  }
}

}  // namespace

MemoryDescription LoadMemoryDescription(const std::string& argument) {
  if (argument == "ideal") return {.ideal = true};
  return ParseMemoryDescription(ReadTextFile(argument), argument);
}

MemoryDescription ParseMemoryDescription(std::string_view text, std::string_view file_name) {
  const toml::table file = ParseToml(text, file_name);
  MemoryDescription memory;
  for (const auto& [title, contents] : file) {
    if (!contents.is_table()) {
      Fail(title.source(), fmt::format("'{}' must come under [clock], [size] or [timing]", title.str()));
    }
    const Section& section = FindKey(kSections, title);
    for (const auto& [name, node] : *contents.as_table()) section.read(name, node, memory);
  }
  CheckRefreshLeavesTime(memory, file);
  return memory;
}

}  // namespace vtpu
