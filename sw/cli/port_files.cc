#include "sw/cli/port_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "sw/support/error.h"

namespace vtpu::cli {
namespace {

std::string ListNames(std::span<const isa::Port> ports) {
  std::vector<std::string> names;
  for (const isa::Port& port : ports) names.push_back(fmt::format("'{}'", port.name));
  return names.empty() ? "none" : fmt::to_string(fmt::join(names, ", "));
}

// Whether an '=' is meant as part of the file's name.
bool IsPlainPath(const std::string& argument) {
  const size_t equals = argument.find('=');
  std::error_code error;
  return equals == std::string::npos || argument.find('/') < equals ||
         std::filesystem::exists(argument, error);
}

template <typename From, typename To>
Tensor Converted(const Tensor& tensor, To (*convert)(From)) {
  std::vector<To> values(tensor.type().num_elements());
  std::ranges::transform(tensor.values<From>(), values.begin(), convert);
  return Tensor::Of(tensor.shape(), values);
}

}  // namespace

std::vector<PortFile> AssignFiles(std::string_view option, std::span<const std::string> arguments,
                                  std::span<const isa::Port> ports) {
  std::map<size_t, std::string> paths;
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    const auto port =
        std::ranges::find_if(ports, [&](const isa::Port& p) { return argument.starts_with(p.name + '='); });
    if (port != ports.end()) {
      const bool is_new = paths.emplace(port - ports.begin(), argument.substr(port->name.size() + 1)).second;
      if (!is_new) throw InputError("{} names '{}' twice", option, port->name);
    } else if (IsPlainPath(argument)) {
      unnamed.push_back(argument);
    } else {
      throw InputError("{} names '{}', but the model has {}", option, argument.substr(0, argument.find('=')),
                       ListNames(ports));
    }
  }
  if (arguments.size() > ports.size()) {
    throw InputError("{} has too many files: the model has {}", option, ListNames(ports));
  }
  size_t next = 0;
  for (const std::string& path : unnamed) {
    while (paths.contains(next)) ++next;
    paths[next] = path;
  }
  std::vector<PortFile> files;
  files.reserve(paths.size());
  for (const auto& [port, path] : paths) files.push_back({port, path});
  return files;
}

TensorType FileType(const isa::Port& port) {
  return {port.type.dtype == DType::kBf16 ? DType::kFloat32 : port.type.dtype, port.type.shape};
}

Tensor ToFileType(const Tensor& tensor) {
  return tensor.dtype() == DType::kBf16 ? Converted(tensor, ToFloat) : tensor;
}

Tensor FromFileType(const Tensor& tensor, const isa::Port& port) {
  const bool rounds = port.type.dtype == DType::kBf16 && tensor.dtype() == DType::kFloat32;
  return rounds ? Converted(tensor, ToBf16) : tensor;
}

}  // namespace vtpu::cli
