// The groups of options that commands share. CLI11 is slow to compile, so only the grammar includes this.
#pragma once

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <limits>

#include "sw/cli/commands.h"

namespace vtpu::cli {

// CLI11's own checks let NaN pass, and read 010 as octal.
template <typename Number>
CLI::Validator Between(Number least, Number most = std::numeric_limits<Number>::max()) {
  const auto check = [=](std::string& text) {
    Number number{};
    const char* const last = text.data() + text.size();
    const auto [end, error] = std::from_chars(text.data(), last, number);
    if (error != std::errc{} || end != last || !(number >= least && number <= most)) {
      const std::string limit =
          most == std::numeric_limits<Number>::max() ? "up" : fmt::format("to {}", most);
      return fmt::format("'{}' is not a {}number from {} {}", text, std::integral<Number> ? "whole " : "",
                         least, limit);
    }
    text = fmt::to_string(number);
    return std::string();
  };
  return {check, ""};
}

CLI::Option* AddChip(CLI::App& command, std::optional<std::string>& chip);
// The other options choose what a board has already, so --port rules them out. Returns --port.
CLI::Option* AddPortOptions(CLI::App& command, BoardPort& port, std::initializer_list<const char*> others);
// Returns --chips, which rules out those of the others that the command has.
CLI::Option* AddPodOptions(CLI::App& command, PodFlags& options, std::initializer_list<const char*> others);
void AddPrecision(CLI::App& command, ModelOptions& options);
void AddModelOptions(CLI::App& command, ModelOptions& options, const char* input_help);
void AddPictureOptions(CLI::App& command, PictureOptions& options);
// Of `run` and `matmul`.
void AddRunOptions(CLI::App& command, RunOptions& options);

}  // namespace vtpu::cli
