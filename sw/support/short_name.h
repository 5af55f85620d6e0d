#pragma once

#include <string>

namespace vtpu {

// Converters join the names of fused operators into hundreds of characters. The end tells them apart.
inline std::string Shortened(const std::string& name) {
  constexpr size_t kMostBytes = 40;
  if (name.size() <= kMostBytes) return name;
  size_t start = name.size() - kMostBytes + 3;
  while ((name[start] & 0xc0) == 0x80) ++start;  // Not inside a UTF-8 character.
  return "..." + name.substr(start);
}

}  // namespace vtpu
