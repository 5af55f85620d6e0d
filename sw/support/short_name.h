#pragma once

#include <string>

namespace vtpu {

// Converters join the names of fused operators into hundreds of characters. The end tells them apart.
inline std::string Shortened(const std::string& name, size_t most_bytes = 40) {
  if (name.size() <= most_bytes) return name;
  size_t start = name.size() - most_bytes + 3;
  while ((name[start] & 0xc0) == 0x80) ++start;  // Not inside a UTF-8 character.
  return "..." + name.substr(start);
}

}  // namespace vtpu
