// Spreads work over copies of this process. Threads would not do, as SystemC runs one kernel in a process.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <type_traits>

namespace vtpu {

// Zeroed bytes that this process shares with the copies that it makes later.
std::shared_ptr<void> MapShared(size_t bytes);

template <typename T>
class SharedArray {
 public:
  static_assert(std::is_trivially_destructible_v<T>);

  explicit SharedArray(size_t size) : size_(size), memory_(MapShared(size * sizeof(T))) {}
  std::span<T> items() const { return {static_cast<T*>(memory_.get()), size_}; }

 private:
  size_t size_;
  std::shared_ptr<void> memory_;
};

// Calls `work` with 0 to `count` - 1, each in a new copy of this process, of which `jobs` run at a time.
// `waiting` is called now and then. If one throws or dies, the others are stopped, and its number is
// returned.
std::optional<int64_t> RunInProcesses(int64_t count, int jobs, const std::function<void(int64_t)>& work,
                                      const std::function<void()>& waiting);

// The cores that this process may use.
int UsableCores();

// The most memory that this process has held.
uint64_t PeakMegabytes();

}  // namespace vtpu
