#include "sw/runtime/processes.h"

#include <sched.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <list>
#include <system_error>
#include <thread>
#include <utility>

namespace vtpu {
namespace {

class Process {
 public:
  // The caller's handling of SIGCHLD can hide a status, so `succeeded` is in shared memory.
  Process(int64_t number, const std::function<void(int64_t)>& work, bool& succeeded)
      : number_(number), pid_(fork()) {
    if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
    if (pid_ > 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    // It leaves without destructors, since the files and buffers are its parent's.
    try {
      work(number);
    } catch (...) {
      _exit(1);
    }
    succeeded = true;
    _exit(0);
  }
  Process(const Process&) = delete;

  ~Process() {
    if (pid_ == 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  int64_t number() const { return number_; }

  bool HasEnded() {
    if (waitpid(pid_, nullptr, WNOHANG) != 0) pid_ = 0;
    return pid_ == 0;
  }

 private:
  int64_t number_;
  pid_t pid_;
};

}  // namespace

std::shared_ptr<void> MapShared(size_t bytes) {
  bytes = std::max<size_t>(bytes, 1);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::bad_alloc();
  return {memory, [bytes](void* mapped) { munmap(mapped, bytes); }};
}

std::optional<int64_t> RunInProcesses(int64_t count, int jobs, const std::function<void(int64_t)>& work,
                                      const std::function<void()>& waiting) {
  const SharedArray<bool> succeeded(count);
  std::list<Process> running;
  for (int64_t next = 0; next < count || !running.empty();) {
    for (; next < count && std::ssize(running) < jobs; ++next)
      running.emplace_back(next, work, succeeded.items()[next]);
    waiting();
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
    for (auto process = running.begin(); process != running.end();) {
      const bool ended = process->HasEnded();
      if (ended && !succeeded.items()[process->number()]) return process->number();
      process = ended ? running.erase(process) : std::next(process);
    }
  }
  return std::nullopt;
}

int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

uint64_t PeakMegabytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss * 1024 / 1'000'000;
}

}  // namespace vtpu
