#include "sw/cli/input_shapes.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <ranges>
#include <utility>

#include "sw/cli/port_files.h"
#include "sw/runtime/samples.h"

namespace vtpu::cli {
namespace {

bool IsOpen(const DeclaredAxis& axis) { return !axis.size; }

Shape ParseSizes(std::string_view text) {
  Shape shape;
  for (const char* at = text.begin();; ++at) {
    const auto [end, error] = std::from_chars(at, text.end(), shape.emplace_back());
    if (error != std::errc{} || shape.back() < 0 || (end != text.end() && *end != 'x' && *end != ',')) {
      throw InputError("--shape takes sizes such as 1x3x224x224, not '{}'", text);
    }
    if (end == text.end()) return shape;
    at = end;
  }
}

// The declared shape, whose open axes have the sizes of `sizes`, or else 1.
Shape Filled(const std::vector<DeclaredAxis>& axes, const Shape& sizes = {}) {
  Shape shape;
  for (const DeclaredAxis& axis : axes) {
    shape.push_back(axis.size.value_or(sizes.size() == axes.size() ? sizes[shape.size()] : 1));
  }
  return shape;
}

std::optional<int64_t> CountIn(const Shape& whole, const Shape& sample) {
  return SamplesIn({.shape = whole}, {.shape = sample});
}

// The array's size for each of the axes. None if it has too few or too many for those that are open.
std::optional<Shape> SizesFrom(Shape array, const std::vector<DeclaredAxis>& axes) {
  if (array.size() == axes.size()) return array;
  if (std::ranges::none_of(axes | std::views::drop(1), IsOpen)) return Filled(axes);
  Shape sizes = array;
  sizes.insert(sizes.begin(), 1);
  if (sizes.size() == axes.size() && CountIn(array, Filled(axes, sizes))) return sizes;

  // Otherwise axes of size 1 are missing or added, and the others are paired from the last on.
  std::erase(array, 1);
  sizes.assign(axes.size(), 1);
  for (size_t axis = axes.size(); axis-- > 1;) {
    if (axes[axis].size == 1) continue;
    if (array.empty()) return std::nullopt;
    sizes[axis] = array.back();
    array.pop_back();
  }
  return sizes;
}

// Whether the array would fit with its channels on the other side of the rows and columns.
bool HasChannelsElsewhere(const Shape& array, const std::vector<DeclaredAxis>& axes) {
  if (array.size() < 3 || axes.size() < 3) return false;
  return std::ranges::any_of(std::array{1, 2}, [&](int steps) {
    Shape moved = array;
    std::rotate(moved.end() - 3, moved.end() - 3 + steps, moved.end());
    return CountIn(moved, Filled(axes, moved)).has_value();
  });
}

}  // namespace

std::vector<DeclaredAxis> FixedAxes(const Shape& shape) {
  std::vector<DeclaredAxis> axes;
  axes.reserve(shape.size());
  for (const int64_t size : shape) axes.push_back({size});
  return axes;
}

InputShapes::InputShapes(std::vector<DeclaredInput> inputs, const std::vector<std::string>& arguments,
                         bool counts_samples)
    : declared_(inputs), inputs_(std::move(inputs)) {
  for (DeclaredInput& input : inputs_) input.counts_samples |= counts_samples;
  for (const std::string& argument : arguments) TakeArgument(argument);
  SpreadSymbols();
}

void InputShapes::TakeArgument(const std::string& argument) {
  const size_t equals = argument.rfind('=');
  const Shape shape = ParseSizes(std::string_view(argument).substr(equals + 1));
  if (equals == std::string::npos && inputs_.size() != 1) {
    throw InputError("--shape needs a name, as the model has the inputs {}", Listed(NamesOf(inputs_)));
  }
  const std::string name = equals == std::string::npos ? inputs_[0].name : argument.substr(0, equals);
  const auto input = std::ranges::find(inputs_, name, &DeclaredInput::name);
  if (input == inputs_.end()) {
    std::vector<std::string> declared;
    bool is_symbol = false;
    for (const DeclaredInput& other : inputs_) {
      declared.push_back(fmt::format("'{}', {}", other.name, ToString(other)));
      is_symbol |= other.axes && std::ranges::count(*other.axes, name, &DeclaredAxis::symbol) > 0;
    }
    if (!is_symbol || name.empty()) {
      throw InputError("--shape names '{}', which is no input or axis of {}", name,
                       fmt::join(declared, "; "));
    }
    if (shape.size() != 1) throw InputError("--shape gives the axis '{}' more than one size", name);
    symbols_[name] = {shape[0], "--shape"};
    return;
  }
  if (input->axes && Filled(*input->axes, shape) != shape) {
    throw InputError("the input '{}' is {}, and cannot be {}", name, ToString(*input), ToString(shape));
  }
  // Unlike a file, it may contradict another input: some models give one name to unrelated axes.
  for (size_t axis = 0; input->axes && axis < shape.size(); ++axis) {
    symbols_.insert({(*input->axes)[axis].symbol, {shape[axis], "--shape"}});
  }
  input->axes = FixedAxes(shape);
}

void InputShapes::SpreadSymbols() {
  symbols_.erase("");
  for (DeclaredInput& input : inputs_) {
    if (!input.axes) continue;
    for (DeclaredAxis& axis : *input.axes) {
      if (IsOpen(axis) && symbols_.contains(axis.symbol)) axis.size = symbols_.at(axis.symbol).size;
    }
  }
}

Shape InputShapes::ShapeFor(size_t input, const Shape& array) const {
  const DeclaredInput& declared = inputs_[input];
  if (!declared.axes) return array;
  const std::vector<DeclaredAxis>& axes = *declared.axes;
  const std::optional<Shape> sizes = SizesFrom(array, axes);
  Shape shape = Filled(axes, sizes.value_or(Shape()));
  const bool has_open_batch = !axes.empty() && IsOpen(axes[0]);
  if (has_open_batch && shape == array && !declared.counts_samples) return shape;  // Also if it is empty.
  if (has_open_batch) shape[0] = 1;
  const std::optional<int64_t> samples = sizes ? CountIn(array, shape) : std::nullopt;
  if (!samples) {
    throw InputError("the input '{}' must be {}{}, not {}{}", declared.name, ToString(declared),
                     has_open_batch ? "" : ", or several of those joined along the first axis",
                     ToString(array),
                     HasChannelsElsewhere(array, axes) ? ", whose channels may be on the wrong axis" : "");
  }
  if (has_open_batch && !declared.counts_samples) shape[0] = *samples;
  return shape;
}

void InputShapes::Settle(size_t input, const Shape& shape) {
  DeclaredInput& declared = inputs_[input];
  const std::string source = fmt::format("'{}'", declared.name);
  for (size_t axis = 0; declared.axes && axis < shape.size(); ++axis) {
    const DeclaredAxis& open = (*declared.axes)[axis];
    if (!IsOpen(open) || open.symbol.empty()) continue;
    const Binding& first = symbols_.insert({open.symbol, {shape[axis], source}}).first->second;
    if (first.size != shape[axis] && first.source != source) {
      throw InputError(
          "the axis '{}' is {} in {}, but {} in {}. If they are unrelated, give both inputs a --shape",
          open.symbol, first.size, first.source, shape[axis], source);
    }
  }
  declared.axes = FixedAxes(shape);
}

Notes InputShapes::Assume() {
  constexpr int64_t kSize = 64;  // A short sentence, or a picture that survives six halvings.
  Notes notes;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    SpreadSymbols();
    const DeclaredInput& input = inputs_[i];
    if (!input.axes || std::ranges::none_of(*input.axes, IsOpen)) continue;
    Shape sizes(input.axes->size(), kSize);
    sizes[0] = 1;
    const Shape shape = Filled(*input.axes, sizes);
    notes.push_back(fmt::format("'{}' is {}, and is tried as {} (see --shape)", input.name, ToString(input),
                                ToString(shape)));
    Settle(i, shape);
  }
  return notes;
}

std::map<std::string, Shape> InputShapes::All() {
  SpreadSymbols();
  std::map<std::string, Shape> shapes;
  for (size_t i = 0; i < inputs_.size(); ++i) {
    const DeclaredInput& input = inputs_[i];
    if (ToString(input) != ToString(declared_[i]) &&
        std::ranges::none_of(*input.axes | std::views::drop(1), IsOpen)) {
      shapes[input.name] = Filled(*input.axes);
    }
  }
  return shapes;
}

}  // namespace vtpu::cli
