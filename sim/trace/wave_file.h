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

// Verilator's writer reports no errors and needs a folder for its own files, so it works in a temporary one.
class WaveFile {
 public:
  // `connect` gives the writer to the model's trace().
  explicit WaveFile(const std::function<void(VerilatedFstC&)>& connect);
  ~WaveFile();

  // The first half of a cycle has the clock high.
  void Dump(uint64_t cycle, bool second_half);

  // Ends the waveform, and returns its temporary FST file. Throws InputError if that could not be written.
  const std::filesystem::path& Close();
  void CopyTo(OutputFile& file, WaveFormat format);

 private:
  void Attempt(const std::function<void()>& write);

  std::filesystem::path folder_, path_;
  std::unique_ptr<VerilatedFstC> writer_;
  int error_ = 0;
};

}  // namespace vtpu::sim
