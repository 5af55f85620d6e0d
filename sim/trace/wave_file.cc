#include "sim/trace/wave_file.h"

#include <verilated_fst_c.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <fstream>

#include "sim/trace/wave_reader.h"
#include "sw/support/error.h"

namespace vtpu::sim {
namespace {

std::filesystem::path MakeTemporaryFolder() {
  std::string name = std::filesystem::temp_directory_path() / "vtpu-wave-XXXXXX";
  if (!mkdtemp(name.data())) throw InputError("cannot make the folder '{}': {}", name, std::strerror(errno));
  return name;
}

}  // namespace

WaveFormat WaveFormatOf(const std::filesystem::path& path) {
  if (path.extension() == ".fst") return WaveFormat::kFst;
  if (path.extension() == ".vcd") return WaveFormat::kVcd;
  throw InputError("a waveform's name must end in .fst or .vcd, and '{}' does not", path.string());
}

WaveFile::WaveFile(const std::function<void(VerilatedFstC&)>& connect)
    : folder_(MakeTemporaryFolder()),
      path_(folder_ / "wave.fst"),
      writer_(std::make_unique<VerilatedFstC>()) {
  connect(*writer_);
  Attempt([&] { writer_->open(path_.c_str()); });
}

WaveFile::~WaveFile() {
  writer_.reset();
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

// All that a failed write leaves behind is errno.
void WaveFile::Attempt(const std::function<void()>& write) {
  if (error_ != 0) return;
  errno = 0;
  write();
  if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG || errno == EIO) error_ = errno;
}

void WaveFile::Dump(uint64_t cycle, bool second_half) {
  const uint64_t time = cycle * kWaveTicksPerCycle + (second_half ? kWaveTicksPerCycle / 2 : 0);
  Attempt([&] { writer_->dump(time); });
}

const std::filesystem::path& WaveFile::Close() {
  Attempt([&] { writer_->close(); });
  if (error_ != 0) {
    throw InputError("cannot write the waveform's working copy in '{}': {}", folder_.parent_path().string(),
                     std::strerror(error_));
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
}

}  // namespace vtpu::sim
