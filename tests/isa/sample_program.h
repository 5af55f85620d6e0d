// A program that uses every field, with names that need quoting.
#pragma once

#include "sw/isa/encoder.h"
#include "sw/isa/program.h"

namespace vtpu::isa {

inline Program SampleProgram() {
  const std::vector<Instruction> code = {{Load{.buffer = {64}, .bytes = 12}, {.mark = true}}, {Halt{}}};
  return {
      .chip = Preset("tiny"),
      .words = Encode(code),
      .data = {{256, std::vector<std::byte>(100, std::byte{0xa5})}, {7, {}}},
      .window_bytes = 1000,
      .inputs = {{"serving_default:0", {DType::kInt8, {1, 3, 4}}, 0, Quantization{7.038531e-26F, -128}},
                 {"größe # \"x\"\\\r\n", {DType::kBool, {}}, 16}},
      .outputs = {{"", {DType::kBf16, {0, 2}}, 1000, Quantization{2, 0}}},
      .layers = {{"conv/Relu;bias", "CONV_2D", int64_t{1} << 40, 12, Unit::kLoad, 1, 3}, {"flat", "RESHAPE"}},
      .macs = int64_t{1} << 40,
      .front_end = "tflite",
  };
}

}  // namespace vtpu::isa
