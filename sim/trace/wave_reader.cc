#include "sim/trace/wave_reader.h"

#include <gtkwave/fstapi.h>

#include <cstdio>
#include <exception>

#include "sim/trace/wave_file.h"
#include "sw/support/error.h"

namespace vtpu::sim {
namespace {

// A C stream into an OutputFile. An exception must not cross the C code that writes it.
struct Stream {
  OutputFile& file;
  std::exception_ptr failure;

  static ssize_t Write(void* cookie, const char* bytes, size_t count) {
    Stream& stream = *static_cast<Stream*>(cookie);
    try {
      if (!stream.failure) stream.file.Write(std::string_view(bytes, count));
    } catch (...) {
      stream.failure = std::current_exception();
    }
    return static_cast<ssize_t>(count);
  }
};

}  // namespace

WaveReader::WaveReader(const std::filesystem::path& path)
    : reader_(fstReaderOpen(path.c_str()), fstReaderClose) {
  if (!reader_) throw InputError("'{}' is no FST waveform", path.string());
  const char* scope = "";
  while (const fstHier* entry = fstReaderIterateHier(reader_.get())) {
    if (entry->htyp == FST_HT_SCOPE) scope = fstReaderPushScope(reader_.get(), entry->u.scope.name, nullptr);
    if (entry->htyp == FST_HT_UPSCOPE) scope = fstReaderPopScope(reader_.get());
    if (entry->htyp != FST_HT_VAR) continue;
    // Verilator writes "name [7:0]".
    const std::string_view name = entry->u.var.name;
    const size_t space = std::min(name.find(' '), name.size());
    signals_[fmt::format("{}.{}", scope, name.substr(0, space))] = {
        entry->u.var.handle, entry->u.var.length, std::string(name.substr(std::min(space + 1, name.size())))};
  }
}

std::optional<std::string> WaveReader::FullName(const std::string& path) const {
  const auto found = signals_.find(path);
  if (found == signals_.end()) return std::nullopt;
  return path + found->second.range;
}

std::string WaveReader::BitsAt(const std::string& path, uint64_t cycle) {
  const auto found = signals_.find(path);
  if (found == signals_.end()) throw InputError("the waveform has no signal {}", path);
  std::string bits(found->second.bits + 1, '\0');
  fstReaderGetValueFromHandleAtTime(reader_.get(), cycle * kWaveTicksPerCycle, found->second.handle,
                                    bits.data());
  bits.pop_back();
  return bits;
}

uint64_t WaveReader::first_cycle() const { return fstReaderGetStartTime(reader_.get()) / kWaveTicksPerCycle; }

uint64_t WaveReader::last_cycle() const { return fstReaderGetEndTime(reader_.get()) / kWaveTicksPerCycle; }

void WaveReader::WriteVcd(OutputFile& file) {
  Stream stream{file, nullptr};
  std::FILE* const vcd = fopencookie(&stream, "w", {.write = Stream::Write});
  fstReaderProcessHier(reader_.get(), vcd);
  fstReaderSetFacProcessMaskAll(reader_.get());
  fstReaderIterBlocks(reader_.get(), nullptr, nullptr, vcd);
  std::fclose(vcd);
  if (stream.failure) std::rethrow_exception(stream.failure);
}

}  // namespace vtpu::sim
