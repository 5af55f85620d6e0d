#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "sw/support/file.h"

namespace vtpu::sim {

// Reads an FST file.
class WaveReader {
 public:
  // Throws InputError if it is none.
  explicit WaveReader(const std::filesystem::path& path);

  // A signal's name as GTKWave has it, which ends with the range of its bits. `path` is such as
  // TOP.tpu.irq_o.
  std::optional<std::string> FullName(const std::string& path) const;

  // The bits that a signal has in a cycle, from the highest. Throws InputError if there is no such signal.
  std::string BitsAt(const std::string& path, uint64_t cycle);

  uint64_t first_cycle() const;
  uint64_t last_cycle() const;

  void WriteVcd(OutputFile& file);

 private:
  struct Signal {
    uint32_t handle;
    uint32_t bits;
    std::string range;
  };

  std::unique_ptr<void, void (*)(void*)> reader_;
  std::map<std::string, Signal> signals_;
};

}  // namespace vtpu::sim
