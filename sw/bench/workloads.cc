#include "sw/bench/workloads.h"

#include <fmt/core.h>

#include <utility>

#include "sw/bench/problems.h"

namespace vtpu::bench {
namespace {

using enum Figure;

Workload Model(std::string name, const char* file, Figure figure, std::string best_known) {
  return {std::move(name), "edge", figure, std::move(best_known), false, file, ModelProblem};
}

Workload Product(std::string chip, DType dtype, int64_t rows, int64_t side, std::string best_known = "") {
  return {.name = fmt::format("{} x {} x {} product, {}", rows, side, side, IsFloat(dtype) ? "BF16" : "INT8"),
          .chip = std::move(chip),
          .figure = rows < side ? kPortShare : kUtilization,
          .best_known = std::move(best_known),
          .make = [=](const auto&, const auto&) { return ProductProblem(dtype, rows, side); }};
}

Workload AlsoOnModel(Workload workload) {
  workload.also_on_model = true;
  return workload;
}

}  // namespace

std::vector<Workload> Workloads(int64_t side) {
  return {
      AlsoOnModel(Model("ResNet-50, INT8", "resnet50-int8.onnx", kUtilization, "93.7%, with 128 MACs")),
      Model("ResNet-18, INT8", "resnet18-int8.onnx", kUtilization, "86%, offloaded layers"),
      Model("MobileNetV2, INT8", "mobilenetv2-int8.onnx", kCycles, "4,800,000 on 128 MACs, so 2,400,000"),
      Model("MLPerf Tiny resnet8", "resnet8/model.tflite", kCycles, "170,000"),
      Model("MLPerf Tiny vww", "vww/model.tflite", kCycles, "181,000"),
      Model("MLPerf Tiny kws", "kws/model.tflite", kCycles, "54,500"),
      Model("MLPerf Tiny anomaly", "anomaly/model.tflite", kCycles, "66,000"),
      Model("MiniLM, BF16", "minilm/onnx/model.onnx", kUtilization, ""),
      Product("edge", DType::kInt8, side, side, "90.2%, a smaller one"),
      AlsoOnModel(Product("edge", DType::kBf16, side, side)),
      Product("edge", DType::kBf16, 1, 4 * side, "82 to 94%"),
      Product("cloud", DType::kInt8, 2 * side, 2 * side),
      Product("cloud", DType::kBf16, 2 * side, 2 * side),
      Product("cloud", DType::kBf16, 1, 4 * side),
  };
}

}  // namespace vtpu::bench
