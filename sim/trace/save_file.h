// GTKWave's save file for a waveform of the chip: which signals to show, in what order and as what.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace vtpu::sim {

class WaveReader;

// What happened in the recorded cycles.
struct WaveSummary {
  struct LayerStart {
    size_t index;
    std::string name;
    uint64_t cycle;
  };

  uint64_t first_cycle = 0;
  uint64_t last_cycle = 0;
  std::optional<uint64_t> first_product;  // The cycle in which the MXU first took a row.
  bool integer_matrix = false;
  bool float_matrix = false;
  bool float_vector = false;
  std::vector<LayerStart> layers;
};

std::filesystem::path SaveFilePath(std::filesystem::path wave);

std::string SaveFile(const WaveReader& signals, const WaveSummary& summary,
                     const std::filesystem::path& wave);

}  // namespace vtpu::sim
