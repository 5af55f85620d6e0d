// What the processes of one pod tell each other. They run the same program, so a value's bytes will do.
#pragma once

#include <cstddef>
#include <cstring>
#include <span>
#include <type_traits>
#include <vector>

namespace vtpu::sim {

using Message = std::vector<std::byte>;

template <typename... Values>
  requires(std::is_trivially_copyable_v<Values> && ...)
void Append(Message& message, const Values&... values) {
  const auto add = [&](std::span<const std::byte> bytes) {
    message.insert(message.end(), bytes.begin(), bytes.end());
  };
  (add(std::as_bytes(std::span(&values, 1))), ...);
}

// Takes a value from the front.
template <typename Value>
  requires std::is_trivially_copyable_v<Value>
Value Take(std::span<const std::byte>& bytes) {
  Value value;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes = bytes.subspan(sizeof value);
  return value;
}

}  // namespace vtpu::sim
