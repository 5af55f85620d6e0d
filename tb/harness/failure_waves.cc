#include "tb/harness/failure_waves.h"

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <vector>

#include "sw/support/error.h"

namespace vtpu::tb {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWaveVariable = "VTPU_BENCH_WAVE";

class FailureWaves final : public testing::EmptyTestEventListener {
  void OnTestEnd(const testing::TestInfo& test) override {
    if (!test.result()->Failed() || std::getenv(kWaveVariable) != nullptr) return;
    const std::string name = fmt::format("{}.{}", test.test_suite_name(), test.name());
    std::string file = name;
    std::ranges::replace(file, '/', '_');
    const fs::path wave = fs::path("waves") / (file + ".fst");
    fs::create_directories(wave.parent_path());
    fs::remove(wave);
    RunTestAlone(name, fmt::format("{}={}", kWaveVariable, wave.string()));
    if (fs::exists(wave)) {
      fmt::print("To see the bench that failed, in {}, run: gtkwave {}\n", fs::current_path().string(),
                 wave.string());
    }
  }
};

// GoogleTest owns its listeners.
const bool kListening = (testing::UnitTest::GetInstance()->listeners().Append(new FailureWaves), true);

}  // namespace

std::unique_ptr<sim::WaveFile> BeginBenchWave() {
  if (std::getenv(kWaveVariable) == nullptr || testing::Test::HasFailure()) return nullptr;
  return std::make_unique<sim::WaveFile>();
}

void SaveBenchWave(sim::WaveFile& wave) {
  const char* const path = std::getenv(kWaveVariable);
  if (path == nullptr || !wave.opened()) return;
  OutputFile file(path);
  wave.CopyTo(file, sim::WaveFormat::kFst);
  file.Commit();
}

std::string RunTestAlone(const std::string& name, const std::string& variable) {
  std::string program = fs::read_symlink("/proc/self/exe");
  std::string filter = "--gtest_filter=" + name, disabled = "--gtest_also_run_disabled_tests",
              added = variable;
  const std::array<char*, 4> arguments = {program.data(), filter.data(), disabled.data(), nullptr};
  std::vector<char*> environment;
  for (char** entry = environ; *entry != nullptr; ++entry) environment.push_back(*entry);
  if (!added.empty()) environment.push_back(added.data());
  environment.push_back(nullptr);

  std::array<int, 2> ends{};
  if (pipe(ends.data()) != 0) throw Error("cannot make a pipe");
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, program.c_str(), &actions, nullptr, arguments.data(), environment.data());
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  const std::string printed = ReadTextFile(fmt::format("/dev/fd/{}", ends[0]));
  close(ends[0]);
  if (error != 0) throw Error("cannot run {} again", name);
  waitpid(child, nullptr, 0);
  return printed;
}

}  // namespace vtpu::tb
