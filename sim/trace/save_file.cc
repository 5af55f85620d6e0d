#include "sim/trace/save_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "sim/trace/wave_file.h"
#include "sim/trace/wave_reader.h"
#include "sw/isa/definition.h"
#include "sw/support/printable.h"
#include "sw/support/short_name.h"

namespace vtpu::sim {
namespace {

using isa::Unit;

// GTKWave's flags for a trace.
enum class Show : uint32_t {
  kBit = 0x28,
  kHex = 0x22,
  kCount = 0x24,
  kSigned = 0x420,
  kText = 0x800,
  kFloat = 0x40020,
};

// The file is read by the line, and has no escapes.
std::string OneLine(std::string text) {
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

// A short wave opens on single cycles, where the MXU begins. A long one opens whole.
bool OpensCloseUp(const WaveSummary& summary) {
  constexpr uint64_t kMostCycles = 2000;
  return summary.first_product && summary.last_cycle - summary.first_cycle < kMostCycles;
}

// The names of neighbouring markers would run into each other.
std::string MarkerName(const std::string& layer) {
  constexpr size_t kMostBytes = 19;
  return Shortened(Printable(layer), kMostBytes);
}

class Traces {
 public:
  explicit Traces(const WaveReader& signals) : signals_(signals) {}

  bool Has(std::string_view path) const { return FullName(path).has_value(); }

  // `path` is below the chip's top.
  void Add(std::string_view label, Show show, std::string_view path) {
    const std::optional<std::string> name = FullName(path);
    if (!name) throw std::logic_error(fmt::format("the RTL has no signal {} for the save file", path));
    // GTKWave ends a label at its first closing brace, and names here have none.
    text_ += fmt::format("@{:x}\n+{{{}}} {}\n", static_cast<uint32_t>(show), label, *name);
  }

  // The names of tpu_view_operand and tpu_view_word.
  void AddNumber(std::string_view label, bool is_float, std::string_view path) {
    Add(label, is_float ? Show::kFloat : Show::kSigned,
        fmt::format("{}.as_{}", path, is_float ? "float" : "int"));
  }

  template <typename Body>
  void Group(std::string_view name, bool open, const Body& body) {
    text_ += fmt::format("@{}\n-{}\n", open ? "800200" : "c00200", name);
    body();
    text_ += fmt::format("@{}\n-{}\n", open ? "1000200" : "1401200", name);
  }

  const std::string& text() const { return text_; }

 private:
  std::optional<std::string> FullName(std::string_view path) const {
    return signals_.FullName(fmt::format("TOP.tpu.{}", path));
  }

  const WaveReader& signals_;
  std::string text_;
};

// Lists the signals in the order that data flows.
class Layout {
 public:
  Layout(const WaveReader& signals, const WaveSummary& summary) : traces_(signals), summary_(summary) {
    if (summary.integer_matrix || !summary.float_matrix) matrix_kinds_.push_back(false);
    if (summary.float_matrix) matrix_kinds_.push_back(true);
    vector_kinds_.push_back(false);
    if (summary.float_vector) vector_kinds_.push_back(true);

    Program();
    for (const auto& [unit, details] : kUnits) UnitGroup(unit, details);
  }

  const std::string& text() const { return traces_.text(); }

 private:
  void Program() {
    traces_.Add("clock", Show::kBit, "clk_i");
    traces_.Add("cycle", Show::kCount, "control.cycles");
    if (!summary_.layers.empty()) traces_.Add("layer", Show::kText, "probe.view.layer_name_i");
    traces_.Add("fault", Show::kText, "probe.view.fault");
    for (const auto& [unit, details] : kUnits) {
      traces_.Add(Name(unit), Show::kText,
                  fmt::format("probe.view.g_unit[{}].state", static_cast<int>(unit)));
    }
  }

  void UnitGroup(Unit unit, void (Layout::*details)()) {
    const int number = static_cast<int>(unit);
    traces_.Group(fmt::format("{} unit", Name(unit)), unit == Unit::kMatrix && OpensCloseUp(summary_), [&] {
      traces_.Add("waits for", Show::kText, fmt::format("probe.view.g_unit[{}].waits_for", number));
      traces_.Add("word", Show::kCount, fmt::format("probe.g_unit[{}].word", number));
      (this->*details)();
    });
  }

  void Lanes(std::string_view label, std::string_view scope, std::string_view member,
             const std::vector<bool>& kinds, bool open = false) {
    const auto path = [&](int lane) { return fmt::format("probe.view.{}[{}].{}", scope, lane, member); };
    for (const bool is_float : kinds) {
      traces_.Group(fmt::format("{} lanes{}", label, is_float ? " as floats" : ""), open, [&] {
        for (int lane = 0; traces_.Has(path(lane) + ".as_int"); ++lane) {
          traces_.AddNumber(fmt::format("{} {}", label, lane), is_float, path(lane));
        }
      });
    }
  }

  void Cells(std::string_view label, std::string_view member, bool open) {
    const auto path = [&](int row, int column) {
      return fmt::format("probe.view.g_array.g_row[{}].g_column[{}].{}", row, column, member);
    };
    int side = 0;
    while (traces_.Has(path(side, 0) + ".as_int")) ++side;
    if (side == 0) return;
    for (const bool is_float : matrix_kinds_) {
      traces_.Group(fmt::format("cell {}s{}", label, is_float ? " as floats" : ""), open, [&] {
        for (int cell = 0; cell < side * side; ++cell) {
          const int row = cell / side, column = cell % side;
          traces_.AddNumber(fmt::format("{} r{} c{}", label, row, column), is_float, path(row, column));
        }
      });
    }
  }

  void Reader(std::string_view reader) {
    traces_.Add("reads", Show::kBit, fmt::format("{}.valid_i", reader));
    traces_.Add("read address", Show::kCount, fmt::format("{}.span_i.address", reader));
  }

  void Writer(std::string_view writer) {
    traces_.Add("writes", Show::kBit, fmt::format("{}.written", writer));
    traces_.Add("write address", Show::kCount, fmt::format("{}.write_o.span.address", writer));
  }

  void Sequencer() {
    traces_.Add("opcode", Show::kText, "probe.view.opcode");
    traces_.Add("unit", Show::kText, "probe.view.opcode_unit");
    traces_.Add("value", Show::kSigned, "core.sequencer.word_q.value");
  }

  void Load() {
    traces_.Add("asks", Show::kBit, "core.load.g_port[0].mover.asks");
    traces_.Add("memory address", Show::kHex, "core.load.g_port[0].mover.request_o.address");
    traces_.Add("beats in flight", Show::kCount, "core.load.g_port[0].mover.in_flight_q");
    Writer("core.load.g_port[0].mover.writer");
  }

  void Weights() {
    Reader("core.weights.reader");
    traces_.Add("pushes a row", Show::kBit, "core.weights.pushes");
    Lanes("weight", "g_mxu", "weight", matrix_kinds_);
    traces_.Add("tiles in the FIFO", Show::kCount, "core.matrix.weight_fifo.tiles.count_q");
  }

  void Matrix() {
    traces_.Group("feeding", false, [&] {
      Reader("core.matrix.reader");
      traces_.Add("array steps", Show::kBit, "core.matrix.mxu.step_q");
      traces_.Add("loads a tile", Show::kBit, "core.matrix.mxu.load_q");
      traces_.Add("swaps it in", Show::kBit, "core.matrix.mxu.swap_q");
    });
    traces_.Add("takes a row", Show::kBit, "probe.view.takes_row");
    Lanes("input", "g_mxu", "x", matrix_kinds_, true);
    Cells("weight", "weight", false);
    Cells("activation", "x", false);
    Cells("sum", "sum", true);
    traces_.Add("accumulates", Show::kBit, "core.matrix.accumulators.writes_q");
    Lanes("output", "g_mxu", "sum", matrix_kinds_, true);
    traces_.Add("accumulator row", Show::kCount, "core.matrix.accumulators.row_q");
    Lanes("total", "g_mxu", "total", matrix_kinds_);
  }

  void Activate() {
    traces_.Add("drains", Show::kBit, "core.activate.drain_valid_o");
    traces_.Add("accumulator row", Show::kCount, "core.activate.drain_row_o");
    Writer("core.activate.writer");
    Lanes("result", "g_activate", "result", matrix_kinds_);
  }

  void Vector() {
    Reader("core.vector.reader");
    traces_.Add("computes", Show::kBit, "core.vector.lanes.alu.valid_i");
    traces_.Add("operation", Show::kText, "probe.view.vector_op");
    Lanes("a", "g_vector", "a", vector_kinds_);
    Lanes("b", "g_vector", "b", vector_kinds_);
    Lanes("result", "g_vector", "result", vector_kinds_);
    Writer("core.vector.writer");
  }

  void Transpose() {
    if (!traces_.Has("core.g_transposer.transpose.reader.valid_i")) return;
    Reader("core.g_transposer.transpose.reader");
    Writer("core.g_transposer.transpose.writer");
  }

  void Store() {
    Reader("core.store.g_port[0].mover.reader");
    traces_.Add("announces", Show::kBit, "core.store.g_port[0].mover.request_valid_o");
    traces_.Add("memory address", Show::kHex, "core.store.g_port[0].mover.request_o.address");
    traces_.Add("sends a beat", Show::kBit, "core.store.g_port[0].mover.beat_valid_o");
  }

  void Send() {
    if (!traces_.Has("core.g_links.send.reader.valid_i")) return;
    Reader("core.g_links.send.reader");
    Links({{"sends a flit", "takes"}, {"again", "repeats"}, {"times out", "times_out_q"}});
  }

  void Receive() {
    if (!traces_.Has("core.g_links.send.reader.valid_i")) return;
    Links({{"hears a flit", "heard_q"}, {"rejects one", "rejected_q"}, {"holds a parcel", "arrived_o"}});
    Writer("core.g_links.receive.writer");
  }

  // Takes labels, and the names of one-bit signals.
  void Links(std::initializer_list<std::pair<const char*, const char*>> signals) {
    for (int link = 0; const std::string_view name : isa::kNames<isa::Link>) {
      for (const auto& [label, signal] : signals) {
        traces_.Add(fmt::format("{} {}", name, label), Show::kBit,
                    fmt::format("g_links.ici.g_link[{}].link.{}", link, signal));
      }
      ++link;
    }
  }

  static constexpr std::array kUnits = {
      std::pair(Unit::kSequencer, &Layout::Sequencer), std::pair(Unit::kLoad, &Layout::Load),
      std::pair(Unit::kWeights, &Layout::Weights),     std::pair(Unit::kMatrix, &Layout::Matrix),
      std::pair(Unit::kActivate, &Layout::Activate),   std::pair(Unit::kVector, &Layout::Vector),
      std::pair(Unit::kTranspose, &Layout::Transpose), std::pair(Unit::kStore, &Layout::Store),
      std::pair(Unit::kSend, &Layout::Send),           std::pair(Unit::kReceive, &Layout::Receive),
  };

  Traces traces_;
  const WaveSummary& summary_;
  std::vector<bool> matrix_kinds_, vector_kinds_;  // Whether as floats.
};

std::string View(const WaveSummary& summary) {
  constexpr uint64_t kCloseUpCycles = 20, kLeadCycles = 2;
  constexpr size_t kMarkers = 26;
  // GTKWave's zoom is minus the logarithm of the time in 200 pixels. About six times that many show.
  constexpr double kFrames = 6;
  const uint64_t cycles = summary.last_cycle - summary.first_cycle + 1;
  const bool close_up = OpensCloseUp(summary);
  const uint64_t start =
      close_up ? std::max(summary.first_product.value_or(0), summary.first_cycle + kLeadCycles) - kLeadCycles
               : summary.first_cycle;
  const double zoom = -std::log2((close_up ? kCloseUpCycles : cycles) * kWaveTicksPerCycle / kFrames);

  std::string text =
      fmt::format("[timestart] {}\n[size] 1500 950\n[sst_expanded] 0\n[signals_width] 240\n*{:.3f} -1",
                  start * kWaveTicksPerCycle, zoom);
  const size_t marked = std::min(summary.layers.size(), kMarkers);
  for (size_t i = 0; i < kMarkers; ++i) {
    text += i < marked ? fmt::format(" {}", summary.layers[i].cycle * kWaveTicksPerCycle) : " -1";
  }
  text += '\n';
  for (size_t i = 0; i < marked; ++i) {
    text +=
        fmt::format("[markername] {}{}\n", static_cast<char>('A' + i), MarkerName(summary.layers[i].name));
  }
  return text;
}

}  // namespace

std::filesystem::path SaveFilePath(std::filesystem::path wave) { return wave.replace_extension(".gtkw"); }

std::string SaveFile(const WaveReader& signals, const WaveSummary& summary,
                     const std::filesystem::path& wave) {
  // With both names, GTKWave finds the wave beside the save file wherever the two are moved.
  const std::filesystem::path whole = std::filesystem::absolute(wave);
  return fmt::format("[dumpfile] \"{}\"\n[savefile] \"{}\"\n{}{}", OneLine(whole),
                     OneLine(SaveFilePath(whole)), View(summary), Layout(signals, summary).text());
}

}  // namespace vtpu::sim
