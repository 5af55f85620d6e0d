// Preloaded into vtpu, this makes one of its steps of writing files go wrong.
//
// MISHAP_FOLDER holds the files. A step is a write to one, the closing of one that was written, or a
// renaming. At step number MISHAP_STEP, the process gets the signal MISHAP_SIGNAL. With 0 there, the disk is
// full from then on. A write gets half done first.
#include <fcntl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <bitset>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <string_view>

namespace {

int steps = 0;
std::bitset<1024> written;  // By descriptor.

bool IsInFolder(int descriptor) {
  std::array<char, 32> link{};
  std::array<char, 4096> path{};
  std::snprintf(link.data(), link.size(), "/proc/self/fd/%d", descriptor);
  return readlink(link.data(), path.data(), path.size() - 1) > 0 &&
         std::string_view(path.data()).starts_with(std::getenv("MISHAP_FOLDER"));
}

bool IsDue() { return ++steps >= std::atoi(std::getenv("MISHAP_STEP")); }

// Returns whether the step fails.
bool Strike() {
  const int signal = std::atoi(std::getenv("MISHAP_SIGNAL"));
  if (signal != 0) std::raise(signal);
  errno = ENOSPC;
  return signal == 0;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
extern "C" ssize_t write(int descriptor, const void* bytes, size_t count) {
  if (!IsInFolder(descriptor)) return syscall(SYS_write, descriptor, bytes, count);
  written[descriptor] = true;
  if (!IsDue()) return syscall(SYS_write, descriptor, bytes, count);
  const ssize_t half = syscall(SYS_write, descriptor, bytes, (count + 1) / 2);
  return Strike() ? -1 : half;
}

extern "C" int close(int descriptor) {
  const auto result = static_cast<int>(syscall(SYS_close, descriptor));
  if (result != 0 || static_cast<size_t>(descriptor) >= written.size() || !written[descriptor]) return result;
  written[descriptor] = false;
  return IsDue() && Strike() ? -1 : 0;
}

extern "C" int rename(const char* from, const char* to) noexcept {
  if (IsDue() && Strike()) return -1;
  return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
