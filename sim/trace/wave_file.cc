#include "sim/trace/wave_file.h"

#include <fcntl.h>
#include <unistd.h>
#include <verilated_fst_c.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "sim/trace/fst_library.h"
#include "sim/trace/wave_reader.h"
#include "sw/support/error.h"

namespace vtpu::sim {
namespace {

std::filesystem::path TemporaryFolder() {
  const char* const chosen = std::getenv("TMPDIR");
  return chosen && *chosen ? chosen : "/tmp";
}

}  // namespace

WaveFormat WaveFormatOf(const std::filesystem::path& path) {
  if (path.extension() == ".fst") return WaveFormat::kFst;
  if (path.extension() == ".vcd") return WaveFormat::kVcd;
  throw InputError("a waveform's name must end in .fst or .vcd, and '{}' does not", path.string());
}

WaveFile::WaveFile() : folder_(TemporaryFolder()) {
  std::string name = folder_ / "vtpu-wave-XXXXXX";
  descriptor_ = mkostemp(name.data(), O_CLOEXEC);
  if (descriptor_ < 0) {
    throw InputError("cannot make the waveform's working copy in '{}': {}. Set TMPDIR to another folder",
                     folder_.string(), std::strerror(errno));
  }
  unlink(name.c_str());
  path_ = fmt::format("/proc/self/fd/{}", descriptor_);
}

void WaveFile::Open(const std::function<void(VerilatedFstC&)>& connect) {
  writer_ = std::make_unique<VerilatedFstC>();
  connect(*writer_);
  writer_->open(path_.c_str());
}

WaveFile::~WaveFile() {
  writer_.reset();
  TakeFstWriteFailure();  // It must not be blamed on the next waveform.
  close(descriptor_);
}

void WaveFile::Dump(uint64_t cycle, bool second_half) {
  const uint64_t time = cycle * kWaveTicksPerCycle + (second_half ? kWaveTicksPerCycle / 2 : 0);
  writer_->dump(time);
}

const std::filesystem::path& WaveFile::Close() {
  writer_->close();
  incomplete_ |= TakeFstWriteFailure();
  if (incomplete_) {
    throw InputError(
        "there is no room for the waveform's working copy in '{}'. Record fewer cycles, or set TMPDIR",
        folder_.string());
  }
  return path_;
}

void WaveFile::CopyTo(OutputFile& file, WaveFormat format) {
  if (format == WaveFormat::kVcd) return WaveReader(Close()).WriteVcd(file);
  std::ifstream source(Close(), std::ios::binary);
  std::array<char, 1 << 16> block{};
  while (source.read(block.data(), block.size()).gcount() > 0) {
    file.Write(std::string_view(block.data(), source.gcount()));
  }
  if (!source.eof()) throw InputError("cannot read the waveform's working copy in '{}'", folder_.string());
}

}  // namespace vtpu::sim
