// What Ctrl-C, `kill` and a closed terminal do to a command that is writing files.
#pragma once

#include <csignal>
#include <filesystem>

namespace vtpu {

// For a command's main(), as a library must leave signals to its program. From now on these signals remove
// the temporary files before they end the process, and a write beyond `ulimit -f` is an error like any other.
void CleanUpOnSignals();

// Adds a temporary file, which need not exist now or then.
void RemoveIfInterrupted(const std::filesystem::path& path);

// While it lives, the signals wait.
class Uninterrupted {
 public:
  Uninterrupted();
  Uninterrupted(const Uninterrupted&) = delete;
  ~Uninterrupted();

 private:
  sigset_t before_{};
};

}  // namespace vtpu
