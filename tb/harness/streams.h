// The two ends of a valid/ready channel, with random stalls.
#pragma once

#include <cstdint>
#include <deque>
#include <functional>
#include <optional>
#include <string_view>
#include <utility>

#include "tb/harness/harness.h"

namespace vtpu::tb {

struct Handshake {
  uint8_t& valid;
  uint8_t& ready;
};

// Offers items in order, and holds each until it is taken.
template <typename T>
class Source : public Agent {
 public:
  // `put` sets the payload's pins.
  Source(Harness& owner, Handshake pins, std::function<void(const T&)> put)
      : Agent(owner), pins_(pins), put_(std::move(put)), gaps_(owner) {}

  // The item is not offered for the next `delay` cycles.
  void Send(T item, int delay = 0) { items_.emplace_back(harness.cycle() + delay, std::move(item)); }
  void Clear() {
    items_.clear();
    offering_ = false;
  }
  bool idle() const { return items_.empty(); }

  void Drive() override {
    if (!offering_ && !idle() && items_.front().first <= harness.cycle() && !gaps_.Next()) {
      offering_ = true;
      put_(items_.front().second);
    }
    pins_.valid = offering_;
  }

  void Sample() override {
    if (!offering_ || !pins_.ready) return;
    offering_ = false;
    items_.pop_front();
  }

 private:
  Handshake pins_;
  std::function<void(const T&)> put_;
  Stalls gaps_;
  std::deque<std::pair<int64_t, T>> items_;
  bool offering_ = false;
};

// Takes items, and fails if an offer is withdrawn or changed before it is taken.
template <typename T>
class Sink : public Agent {
 public:
  // `get` reads the payload's pins, and `take` is given each item that moves.
  Sink(Harness& owner, std::string_view name, Handshake pins, std::function<T()> get,
       std::function<void(const T&)> take)
      : Agent(owner),
        name_(name),
        pins_(pins),
        get_(std::move(get)),
        take_(std::move(take)),
        stalls_(owner) {}

  void Drive() override { pins_.ready = !blocked && !stalls_.Next(); }

  void Sample() override {
    harness.Require(pins_.valid || !waiting_, "{}: valid dropped before ready", name_);
    if (!pins_.valid) return;
    const T item = get_();
    harness.Require(!waiting_ || *waiting_ == item, "{}: the offer changed before ready", name_);
    waiting_ = pins_.ready ? std::nullopt : std::optional(item);
    if (pins_.ready) take_(item);
  }

  bool blocked = false;

 private:
  std::string_view name_;
  Handshake pins_;
  std::function<T()> get_;
  std::function<void(const T&)> take_;
  Stalls stalls_;
  std::optional<T> waiting_;
};

// Results that must come in order. An extra one fails at once; a missing one leaves it unsettled.
template <typename T>
class Scoreboard {
 public:
  Scoreboard(Harness& harness, std::string_view name) : harness_(harness), name_(name) {}

  void Expect(T item) { expected_.push_back(std::move(item)); }
  bool settled() const { return expected_.empty(); }

  void Check(const T& item) {
    harness_.Require(!settled(), "{}: {} came, but nothing was expected", name_, item);
    harness_.Require(item == expected_.front(), "{}: expected {}, got {}", name_, expected_.front(), item);
    expected_.pop_front();
  }

 private:
  Harness& harness_;
  std::string_view name_;
  std::deque<T> expected_;
};

}  // namespace vtpu::tb
