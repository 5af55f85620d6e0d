#include "sw/cli/expectation.h"

#include <fmt/core.h>

#include "sw/cli/table.h"
#include "sw/runtime/files.h"
#include "sw/runtime/samples.h"
#include "sw/support/printable.h"

namespace vtpu::cli {
namespace {

Shape Position(int64_t index, const Shape& shape) {
  Shape position = Strides(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) position[axis] = index / position[axis] % shape[axis];
  return position;
}

// NumPy's own results are often of 64 bits, where the chip's have 32.
Tensor LoadExpected(const std::filesystem::path& path, DType output) {
  const bool narrows = output == DType::kInt32 || IsFloat(output);
  return LoadTensor(path, narrows ? WideTypes::kNarrow : WideTypes::kRefuse);
}

}  // namespace

Expectation::Expectation(const PortFile& file, const isa::Program& program, SampleCounts samples)
    : file_(file),
      name_(Printable(program.outputs[file.port].name)),
      expected_(LoadExpected(file.path, program.outputs[file.port].type.dtype)) {
  const TensorType sample = FileType(program.outputs[file.port]);
  if (!samples.Allows(SamplesIn(expected_.type(), sample).value_or(0))) {
    throw InputError("{} holds {}, but the output '{}' is {}", file.path.string(), ToString(expected_.type()),
                     name_, ToString(Stacked(sample, samples.run)));
  }
  expected_ = TakeSamples(expected_, sample, 0, samples.run);
}

bool Expectation::Check(std::span<const Tensor> outputs, Tolerance tolerance, std::FILE* console) const {
  const Tensor& actual = outputs[file_.port];
  const Difference difference = Compare(actual, expected_, tolerance);
  const std::string values = Grouped(actual.type().num_elements());
  if (difference.count == 0) {
    fmt::print(console, "'{}' matches {} in all {} values\n", name_, file_.path.string(), values);
    return true;
  }
  fmt::print(console, "'{}' differs from {} in {} of {} values, by at most {:.10g}\n", name_,
             file_.path.string(), Grouped(difference.count), values, difference.largest);
  fmt::print(console, "The first is at {}: {:.10g}, where {:.10g} was expected\n",
             ToString(Position(difference.first, actual.shape())), ToDoubles(actual)[difference.first],
             ToDoubles(expected_)[difference.first]);
  return false;
}

}  // namespace vtpu::cli
