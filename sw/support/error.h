// The two kinds of failure that users can meet. Anything else is a fault in vtpu itself.
#pragma once

#include <fmt/core.h>

#include <stdexcept>
#include <utility>

namespace vtpu {

class Error : public std::runtime_error {
 public:
  template <typename... Args>
  explicit Error(fmt::format_string<Args...> message, Args&&... args)
      : std::runtime_error(fmt::format(message, std::forward<Args>(args)...)) {}
};

// A file, argument or model that cannot be used.
class InputError : public Error {
 public:
  using Error::Error;
};

// The chip stopped with a fault, or did not finish in time.
class DeviceError : public Error {
 public:
  using Error::Error;
};

}  // namespace vtpu
