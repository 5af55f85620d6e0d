#pragma once

#include <coroutine>
#include <cstdint>
#include <utility>

namespace vtpu::reference {

// What a Task yields when it cannot go on until another unit has.
inline constexpr int64_t kBlocked = 0;

// An instruction under way. Its function is a coroutine that yields the work done after each iteration, so
// that it reads as a plain loop, and yet the machine can stop it anywhere or turn to another unit.
class Task {
 public:
  struct promise_type {
    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_always initial_suspend() { return {}; }
    std::suspend_always final_suspend() noexcept { return {}; }
    std::suspend_always yield_value(int64_t done) {
      work = done;
      return {};
    }
    void return_void() { work = 1; }
    void unhandled_exception() { throw; }

    int64_t work = 0;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task&&) = delete;
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool done() const { return handle_.done(); }

  // Runs to the next yield, and returns the work done or kBlocked.
  int64_t Resume() {
    handle_.resume();
    return handle_.promise().work;
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;

  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

}  // namespace vtpu::reference
