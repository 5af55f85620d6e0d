// A waveform that a verilated model is writing.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "sw/support/file.h"

class VerilatedFstC;

namespace vtpu::sim {

enum class WaveFormat : uint8_t { kFst, kVcd };

// By the extension. Throws InputError for any other.
WaveFormat WaveFormatOf(const std::filesystem::path& path);

// A cycle takes a nanosecond in every waveform, so that times read as cycles.
inline constexpr uint64_t kWaveTicksPerCycle = 1000;

// Verilator's writer needs a file in which it can seek, so it works on a copy in the temporary folder.
// That copy has no name there, so a run that is killed leaves nothing behind.
class WaveFile {
 public:
  // Throws InputError if there is no room for temporary files.
  WaveFile();
  ~WaveFile();

  // `connect` gives the writer to the model's trace().
  void Open(const std::function<void(VerilatedFstC&)>& connect);
  bool opened() const { return writer_ != nullptr; }

  // The first half of a cycle has the clock high.
  void Dump(uint64_t cycle, bool second_half);

  // Ends the waveform, and returns its temporary FST file. Throws InputError if that could not be written.
  const std::filesystem::path& Close();
  void CopyTo(OutputFile& file, WaveFormat format);

 private:
  std::filesystem::path folder_, path_;
  int descriptor_ = -1;
  std::unique_ptr<VerilatedFstC> writer_;
  bool incomplete_ = false;
};

}  // namespace vtpu::sim
