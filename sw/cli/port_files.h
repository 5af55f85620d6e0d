// Arguments of the form [NAME=]FILE.
#pragma once

#include <cstddef>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sw/isa/program.h"
#include "sw/tensor/tensor.h"

namespace vtpu::cli {

struct PortFile {
  size_t port = 0;
  std::filesystem::path path;
};

// Files without a name take the ports that are left, in order. The result is sorted by port. Throws
// InputError, which names `option`, for an unknown name, a port given twice, or too many files.
std::vector<PortFile> AssignFiles(std::string_view option, std::span<const std::string> arguments,
                                  std::span<const isa::Port> ports);

// NumPy has no bf16, so files hold it as float32.
TensorType FileType(const isa::Port& port);
Tensor ToFileType(const Tensor& tensor);
Tensor FromFileType(const Tensor& tensor, const isa::Port& port);

}  // namespace vtpu::cli
