#include "sim/trace/wave_reader.h"

#include <gtkwave/fstapi.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <exception>
#include <system_error>
#include <thread>

#include "sim/trace/wave_file.h"
#include "sw/support/error.h"

namespace vtpu::sim {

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

// The library writes to a descriptor and ignores errors, so its text goes through a pipe.
void WaveReader::WriteVcd(OutputFile& file) {
  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw std::system_error(errno, std::generic_category(), "cannot make a pipe");
  const std::jthread converter([&] {
    std::FILE* const vcd = fdopen(ends[1], "w");
    fstReaderProcessHier(reader_.get(), vcd);
    fstReaderSetFacProcessMaskAll(reader_.get());
    fstReaderIterBlocks(reader_.get(), nullptr, nullptr, vcd);
    std::fclose(vcd);
  });
  std::exception_ptr failure;
  std::array<char, 1 << 16> block{};
  for (ssize_t count = 0; (count = read(ends[0], block.data(), block.size())) > 0;) {
    try {
      if (!failure) file.Write(std::string_view(block.data(), count));
    } catch (...) {
      failure = std::current_exception();  // The converter must still be read to its end.
    }
  }
  close(ends[0]);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace vtpu::sim
