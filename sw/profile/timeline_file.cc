#include "sw/profile/timeline_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <unordered_map>

#include "sw/isa/disassembler.h"
#include "sw/profile/json_text.h"
#include "sw/profile/listing.h"
#include "sw/support/short_name.h"

namespace vtpu::profile {
namespace {

using isa::Activity;
using isa::Unit;

// In the order that data flows.
constexpr std::array kUnitOrder = {Unit::kSequencer, Unit::kLoad,   Unit::kWeights,   Unit::kMatrix,
                                   Unit::kActivate,  Unit::kVector, Unit::kTranspose, Unit::kStore,
                                   Unit::kSend,      Unit::kReceive};

// The assembly text of each instruction that the timeline holds, by its last word.
std::unordered_map<uint32_t, std::string> InstructionTexts(const Timeline& timeline,
                                                           const isa::Program& program) {
  std::unordered_map<uint32_t, std::string> texts;
  for (const Timeline::UnitTracks& unit : timeline.units) {
    for (const Track& track : unit.instructions) {
      for (const Span& span : track.head()) texts[span.what];
      for (const Span& span : track.tail()) texts[span.what];
    }
  }
  ForEachInstruction(program.words, [&](uint32_t word, const isa::Instruction& instruction) {
    if (const auto text = texts.find(word); text != texts.end()) text->second = ToString(instruction);
  });
  return texts;
}

std::string WaitName(Unit unit, Activity activity, uint32_t waits_for) {
  if (activity == Activity::kMemory) return "memory";
  if (activity == Activity::kBuffer) return "a bank";
  if (activity == Activity::kLink) return "a neighbour";
  if (activity == Activity::kFifo) {
    if (unit == Unit::kSequencer) return "room in a queue";
    return unit == Unit::kMatrix ? "a weight tile" : "room in the weight FIFO";
  }
  std::vector<std::string_view> names;
  for (const Unit other : kUnitOrder) {
    if (waits_for & isa::Bit(other)) names.push_back(Name(other));
  }
  return names.empty() ? "a signal" : fmt::format("{}", fmt::join(names, " and "));
}

constexpr int kMostTracks = 1000;  // Of a chip.

class TimelineWriter {
 public:
  TimelineWriter(const ChipTimeline& own, const isa::PodShape& pod, int chip, OutputFile& file)
      : timeline_(own.timeline),
        program_(own.program),
        pod_(pod),
        chip_(chip),
        file_(file),
        texts_(InstructionTexts(timeline_, program_)) {}

  uint64_t Write(const MemoryDescription& memory) {
    const std::string place = pod_.chips() > 1 ? ", " + ChipName(pod_, chip_) : "";
    Append(
        "{}\n"
        R"({{"ph":"M","pid":{},"name":"process_name","args":{{"name":{}}}}})",
        chip_ == 0 ? "" : ",", process(),
        JsonString(fmt::format("vtpu {}{} (1 us stands for 1 cycle)", program_.chip.name, place)));
    WriteTrack("samples", timeline_.samples, [](const Span& span) {
      return fmt::format(R"("cat":"sample","name":"sample {}")", span.what);
    });
    WriteTrack("layers", timeline_.layers, [&](const Span& span) {
      const isa::Layer& layer = program_.layers[span.what];
      return fmt::format(R"("cat":"layer","name":{},"args":{{"operator":{},"macs":{}}})",
                         JsonString(layer.name), JsonString(layer.op), layer.macs);
    });
    WriteTrack("cause", timeline_.causes, [](const Span& span) {
      const auto cause = static_cast<Cause>(span.what);
      return fmt::format(R"("cat":"cause","name":"{}")",
                         cause == Cause::kUseful ? "Rows" : TextOf(cause).label);
    });
    for (const Unit unit : kUnitOrder) WriteUnit(unit);
    WriteCounters(memory);
    file_.Write(text_);
    return dropped_;
  }

 private:
  int process() const { return chip_ + 1; }

  template <typename... Arguments>
  void Append(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    constexpr size_t kChunkBytes = 1 << 20;
    text_ += fmt::format(format, std::forward<Arguments>(arguments)...);
    if (text_.size() >= kChunkBytes) file_.Write(std::exchange(text_, {}));
  }

  // `describe` gives the members of a span's event that are its own.
  void WriteTrack(std::string_view name, const Track& track,
                  const std::function<std::string(const Span&)>& describe) {
    if (track.head().empty()) return;
    const int id = ++last_track_;
    Append(
        ",\n"
        R"({{"ph":"M","pid":{},"tid":{},"name":"thread_name","args":{{"name":"{}"}}}})",
        process(), id, name);
    Append(
        ",\n"
        R"({{"ph":"M","pid":{1},"tid":{0},"name":"thread_sort_index","args":{{"sort_index":{0}}}}})",
        id, process());
    const auto write = [&](uint64_t begin, uint64_t end, const std::string& members) {
      Append(
          ",\n"
          R"({{"ph":"X","pid":{},"tid":{},"ts":{},"dur":{},{}}})",
          process(), id, begin, end - begin, members);
    };
    for (const Span& span : track.head()) write(span.begin, span.end, describe(span));
    if (track.dropped() > 0) {
      write(track.head().back().end, track.tail().front().begin,
            fmt::format(R"("cat":"gap","name":"not recorded","args":{{"spans":{}}})", track.dropped()));
      dropped_ += track.dropped();
    }
    for (const Span& span : track.tail()) write(span.begin, span.end, describe(span));
  }

  void WriteUnit(Unit unit) {
    const Timeline::UnitTracks& tracks = timeline_.units[static_cast<size_t>(unit)];
    for (size_t i = 0; i < tracks.instructions.size(); ++i) {
      WriteTrack(i == 0 ? std::string(Name(unit)) : fmt::format("{} +{}", Name(unit), i),
                 tracks.instructions[i], [&](const Span& span) { return DescribeInstruction(unit, span); });
    }
    WriteTrack(fmt::format("{} waits for", Name(unit)), tracks.waits, [&](const Span& span) {
      const auto activity = static_cast<Activity>(span.what);
      return fmt::format(R"("cat":"wait","name":"{}","args":{{"activity":"{}"}})",
                         WaitName(unit, activity, span.detail), Name(activity));
    });
  }

  std::string DescribeInstruction(Unit unit, const Span& span) const {
    std::string name(unit == Unit::kSequencer ? Name(isa::Word::Unpack(program_.words.at(span.what)).opcode)
                                              : Name(unit));
    if (const std::optional<size_t> layer = isa::LayerOfWord(program_.layers, span.what)) {
      name += " " + Shortened(program_.layers[*layer].name);
    }
    return fmt::format(R"("cat":"instruction","name":{},"args":{{"word":{},"assembly":{}{}}})",
                       JsonString(name), span.what, JsonString(texts_.at(span.what)),
                       span.detail == Timeline::kUnfinished ? R"(,"unfinished":true)" : "");
  }

  void WriteCounters(const MemoryDescription& memory) {
    WriteCounter("MXU busy", "%", [](const Traffic& bin) { return 100 * bin.PerCycle(bin.mxu_rows); });
    WriteCounter("Memory read", "bytes/cycle",
                 [](const Traffic& bin) { return bin.PerCycle(bin.bytes_read); });
    WriteCounter("Memory written", "bytes/cycle",
                 [](const Traffic& bin) { return bin.PerCycle(bin.bytes_written); });
    for (const isa::Link link : isa::kLinks) {
      const std::optional<int> neighbour = pod_.Neighbour(chip_, link);
      if (!neighbour) continue;
      WriteCounter(
          fmt::format("Link {}, to chip {}", Name(link), *neighbour), "bytes/cycle",
          [link](const Traffic& bin) { return bin.PerCycle(bin.link_bytes[static_cast<size_t>(link)]); });
    }
    if (pod_.chips() > 1)
      WriteCounter("Link retries", "flits/cycle",
                   [](const Traffic& bin) { return bin.PerCycle(bin.retries); });
    if (memory.ideal) return;
    WriteCounter("Memory row hits", "%", [](const Traffic& bin) { return 100 * bin.RowHitShare(); });
  }

  void WriteCounter(std::string_view name, std::string_view unit,
                    const std::function<double(const Traffic&)>& value_of) {
    double shown = -1;
    const auto write = [&](uint64_t cycle, double value) {
      Append(
          ",\n"
          R"({{"ph":"C","pid":{},"ts":{},"name":"{}","args":{{"{}":{:.4f}}}}})",
          process(), cycle, name, unit, value);
      shown = value;
    };
    uint64_t cycle = 0;
    for (const Traffic& bin : WithHitsAtRequests(timeline_.traffic.bins())) {
      if (const double value = value_of(bin); value != shown) write(cycle, value);
      cycle += timeline_.traffic.width();
    }
    write(timeline_.cycles, 0);
  }

  const Timeline& timeline_;
  const isa::Program& program_;
  isa::PodShape pod_;
  int chip_;
  OutputFile& file_;
  std::unordered_map<uint32_t, std::string> texts_;
  std::string text_;
  // Viewers take the thread with a process's number for its main one, and some mix up threads with one
  // number.
  int last_track_ = pod_.chips() + (chip_ * kMostTracks);
  uint64_t dropped_ = 0;
};

}  // namespace

uint64_t WriteTimeline(std::span<const ChipTimeline> chips, const isa::PodShape& pod,
                       const MemoryDescription& memory, OutputFile& file) {
  uint64_t cycles = 0;
  for (const ChipTimeline& chip : chips) cycles = std::max(cycles, chip.timeline.cycles);
  file.Write(fmt::format(R"({{"otherData":{{"chip":{},"cycles":{},"time_unit":"cycle"}},"traceEvents":[)",
                         JsonString(chips[0].program.chip.name), cycles));
  uint64_t dropped = 0;
  for (int chip = 0; chip < std::ssize(chips); ++chip)
    dropped += TimelineWriter(chips[chip], pod, chip, file).Write(memory);
  file.Write("\n]}\n");
  return dropped;
}

}  // namespace vtpu::profile
