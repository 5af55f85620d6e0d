// Settles the axes that a model leaves open.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "sw/import/import.h"
#include "sw/runtime/conversion.h"

namespace vtpu::cli {

std::vector<DeclaredAxis> FixedAxes(const Shape& shape);

// Its functions throw InputError for a shape that does not fit.
class InputShapes {
 public:
  // `arguments` are those of --shape. `counts_samples` sets that of every input.
  InputShapes(std::vector<DeclaredInput> inputs, const std::vector<std::string>& arguments,
              bool counts_samples);

  // With the axes that are settled so far.
  const std::vector<DeclaredInput>& inputs() const { return inputs_; }

  // The shape that an input takes for an array, which may hold several samples of it.
  Shape ShapeFor(size_t input, const Shape& array) const;
  // Axes of the same name must have the same size in every input.
  void Settle(size_t input, const Shape& shape);

  // Gives a size to each axis that still lacks one, and says which.
  Notes Assume();

  // Those that were open, by the input's name. A named axis has the size that it has in another input.
  std::map<std::string, Shape> All();

 private:
  void TakeArgument(const std::string& argument);
  void SpreadSymbols();

  struct Binding {
    int64_t size = 0;
    std::string source;
  };

  std::vector<DeclaredInput> declared_, inputs_;
  std::map<std::string, Binding> symbols_;
};

}  // namespace vtpu::cli
