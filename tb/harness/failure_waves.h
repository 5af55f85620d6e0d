// A test that fails is run again in a process of its own, in which its benches write a waveform.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "sim/trace/wave_file.h"

namespace vtpu::tb {

// Null unless this is that second run. Each bench replaces the waveform of the one before, until the test
// fails.
std::unique_ptr<sim::WaveFile> BeginBenchWave();
void SaveBenchWave(sim::WaveFile& wave);

// Runs one test of this program in a new process, with `variable` added to its environment. Returns what it
// printed.
std::string RunTestAlone(const std::string& name, const std::string& variable = {});

}  // namespace vtpu::tb
