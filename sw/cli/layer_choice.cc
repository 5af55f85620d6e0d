#include "sw/cli/layer_choice.h"

#include <fmt/format.h>

#include <charconv>
#include <vector>

#include "sw/support/error.h"
#include "sw/support/printable.h"

namespace vtpu::cli {
namespace {

// Those of the closest kind of match that any layer has. Names match as they are printed.
std::vector<size_t> Matches(const std::vector<isa::Layer>& layers, std::string_view given) {
  const std::string name = Printable(given);
  const std::string part = name.starts_with("...") ? name.substr(3) : name;
  std::vector<size_t> equal, ending, containing;
  for (size_t i = 0; i < layers.size(); ++i) {
    const std::string printed = Printable(layers[i].name);
    if (printed == name) equal.push_back(i);
    if (printed.ends_with(part)) ending.push_back(i);
    if (printed.find(part) != std::string::npos) containing.push_back(i);
  }
  if (!equal.empty()) return equal;
  return ending.empty() ? containing : ending;
}

}  // namespace

size_t FindLayer(const isa::Program& program, std::string_view name) {
  const std::vector<size_t> matches = Matches(program.layers, name);
  if (matches.size() == 1) return matches[0];
  if (matches.size() > 1) {
    throw InputError(
        "{0} layers match '{1}', such as '{2}' and '{3}'. Give more of the name, or '{1}#2' for the second",
        matches.size(), name, program.layers[matches[0]].name, program.layers[matches[1]].name);
  }
  if (const size_t hash = name.rfind('#'); hash != std::string_view::npos) {
    const std::vector<size_t> several = Matches(program.layers, name.substr(0, hash));
    size_t number = 0;
    const char* const end = std::from_chars(name.begin() + hash + 1, name.end(), number).ptr;
    if (end == name.end() && number >= 1 && number <= several.size()) return several[number - 1];
  }
  throw InputError("the program has no layer '{}'. `vtpu info` lists its layers", name);
}

}  // namespace vtpu::cli
