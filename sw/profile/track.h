#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>

namespace vtpu::profile {

// The cycles from `begin` up to `end`. The track says what the two numbers stand for.
struct Span {
  uint64_t begin = 0;
  uint64_t end = 0;
  uint32_t what = 0;
  uint32_t detail = 0;
};

// Spans that follow one another. Of too many it keeps the first and the last: those show how a run starts,
// and what led to a fault.
class Track {
 public:
  explicit Track(size_t most_spans) : kept_at_each_end_(most_spans / 2) {}

  void Add(const Span& span) {
    if (head_.size() < kept_at_each_end_) return head_.push_back(span);
    tail_.push_back(span);
    if (tail_.size() <= kept_at_each_end_) return;
    tail_.pop_front();
    ++dropped_;
  }

  // Adds a cycle, to the last span if that is of the same kind and ends there.
  void Extend(uint64_t cycle, uint32_t what, uint32_t detail = 0) {
    if (Span* const span = last();
        span && span->end == cycle && span->what == what && span->detail == detail) {
      ++span->end;
    } else {
      Add({cycle, cycle + 1, what, detail});
    }
  }

  Span* last() {
    if (head_.empty()) return nullptr;
    return tail_.empty() ? &head_.back() : &tail_.back();
  }

  const std::deque<Span>& head() const { return head_; }
  const std::deque<Span>& tail() const { return tail_; }
  uint64_t dropped() const { return dropped_; }  // Between the two.

 private:
  size_t kept_at_each_end_;
  std::deque<Span> head_, tail_;
  uint64_t dropped_ = 0;
};

}  // namespace vtpu::profile
