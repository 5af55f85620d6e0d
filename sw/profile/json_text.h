#pragma once

#include <string>
#include <string_view>

namespace vtpu::profile {

// A JSON string. Bytes that are no UTF-8 become U+FFFD.
std::string JsonString(std::string_view text);

}  // namespace vtpu::profile
