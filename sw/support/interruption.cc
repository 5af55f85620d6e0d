#include "sw/support/interruption.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <string>

namespace vtpu {
namespace {

// A reader that has closed its pipe, as `head` does, ends a command too.
constexpr std::array kSignals = {SIGHUP, SIGINT, SIGPIPE, SIGTERM};

// The list only grows, so that a handler can walk it at any moment.
struct Temporary {
  std::string path;
  const Temporary* next = nullptr;
};
std::atomic<const Temporary*> temporaries = nullptr;

// A forked copy inherits the list, but the files are not its own.
std::atomic<pid_t> owner = 0;

void RemoveAndEnd(int signal) {
  if (getpid() == owner) {
    for (const Temporary* each = temporaries; each != nullptr; each = each->next) unlink(each->path.c_str());
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

void CleanUpOnSignals() {
  owner = getpid();
  for (const int signal : kSignals) {
    // As under nohup.
    if (std::signal(signal, RemoveAndEnd) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);
}

void RemoveIfInterrupted(const std::filesystem::path& path) {
  if (owner == 0) return;
  auto* const added = new Temporary{path, temporaries};
  while (!temporaries.compare_exchange_weak(added->next, added)) {
  }
}

Uninterrupted::Uninterrupted() {
  sigset_t held;
  sigemptyset(&held);
  for (const int signal : kSignals) sigaddset(&held, signal);
  pthread_sigmask(SIG_BLOCK, &held, &before_);
}

Uninterrupted::~Uninterrupted() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

}  // namespace vtpu
