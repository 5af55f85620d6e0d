// Turns each kind of failure into a message and an exit status.
#include <fmt/format.h>

#include <cstdio>
#include <new>
#include <system_error>

#include "sw/cli/commands.h"
#include "sw/support/error.h"
#include "sw/support/interruption.h"
#include "sw/support/printable.h"

namespace vtpu::cli {
namespace {

ExitStatus Fail(ExitStatus status, std::string_view message) {
  std::fflush(stdout);
  fmt::print(stderr, "vtpu: ");
  // Only a list, which a colon opens, has several lines. Any other line break is from a name.
  if (message.find(":\n  ") != std::string_view::npos) {
    for (size_t end = 0; (end = message.find('\n')) != std::string_view::npos;
         message.remove_prefix(end + 1)) {
      fmt::print(stderr, "{}\n", Printable(message.substr(0, end)));
    }
  }
  fmt::print(stderr, "{}\n", Printable(message));
  return status;
}

}  // namespace

ExitStatus Main(int argc, char** argv) {
  CleanUpOnSignals();
  try {
    return ParseAndRun(argc, argv);
  } catch (const InputError& error) {
    return Fail(kBadInput, error.what());
  } catch (const DifferingFailure& error) {
    return Fail(kDiffers, error.what());
  } catch (const DeviceError& error) {
    return Fail(kDeviceFailed, error.what());
  } catch (const std::system_error& error) {
    return Fail(kBadInput, error.what());
  } catch (const std::bad_alloc&) {
    return Fail(kBadInput, "the host has too little memory for this");
  } catch (const std::exception& error) {
    return Fail(kInternalError, fmt::format("internal error: {}", error.what()));
  }
}

}  // namespace vtpu::cli
