#include "sw/bench/product.h"

#include <algorithm>
#include <chrono>
#include <random>
#include <vector>

#include "sw/bench/scalar_loop.h"
#include "sw/compiler/compiler.h"
#include "sw/compiler/matmul_graph.h"

namespace vtpu::bench {
namespace {

std::vector<int8_t> RandomMatrix(int64_t size, uint32_t seed) {
  std::mt19937 random(seed);
  std::vector<int8_t> values(size * size);
  for (int8_t& value : values) value = static_cast<int8_t>(random());
  return values;
}

std::vector<int8_t> Transposed(const std::vector<int8_t>& matrix, int64_t size) {
  std::vector<int8_t> turned(matrix.size());
  for (int64_t i = 0; i < size * size; ++i) turned[i] = matrix[i % size * size + i / size];
  return turned;
}

}  // namespace

double ScalarLoopMacsPerSecond() {
  constexpr int64_t kSize = 512;
  constexpr int kRepeats = 5;
  const std::vector<int8_t> a = RandomMatrix(kSize, 1), b = RandomMatrix(kSize, 2);
  double best = 0;
  for (int repeat = 0; repeat < kRepeats; ++repeat) {
    const auto start = std::chrono::steady_clock::now();
    ScalarProduct(a, b, kSize);
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    best = std::max(best, kSize * kSize * kSize / elapsed.count());
  }
  return best;
}

ProductResult RunProduct(Device& device, int64_t size, const std::function<void(const Progress&)>& observer) {
  const std::vector<int8_t> a = RandomMatrix(size, 1), b = RandomMatrix(size, 2);
  const std::vector inputs = {Tensor::Of({size, size}, a)};
  Executable executable(device,
                        Compile(MatMulGraph(inputs[0].type(), Tensor::Of({size, size}, b)), device.chip()));
  const RunResult run = RunSamples(executable, inputs, {.observer = observer});
  const std::vector<int32_t> expected = ScalarProduct(a, Transposed(b, size), size);
  return {run.profile, size * size * size, std::ranges::equal(run.outputs[0].values<int32_t>(), expected)};
}

}  // namespace vtpu::bench
