// Holds the float32 routines to the bounds in docs/floating-point.md, against the C library in double
// precision. VTPU_FLOAT_SAMPLES sets how many arguments each gets on the host.
#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "sw/ops/elementwise.h"
#include "sw/ops/math.h"
#include "sw/ops/shape.h"
#include "tests/ops/harness.h"

namespace vtpu::ops::test {
namespace {

using Floats = std::vector<float>;

struct Routine {
  std::string name;
  double bound;  // In ulp.
  std::function<Value(Value, Value)> build;
  std::function<double(double, double)> exact;
};

Routine Unary(const std::string& name, double bound, Value (*build)(Value), double (*exact)(double)) {
  return {name, bound, [=](Value x, Value) { return build(x); }, [=](double x, double) { return exact(x); }};
}

constexpr float kEpsilon = 1e-5;

// A normalization takes a short cut.
Value OverBroadcastRoot(Value x, Value y) {
  return Reshape(Slice(Stack({x, x}, 0) / Sqrt(y + kEpsilon), 0, 0, 1), x.shape());
}

std::vector<Routine> Routines() {
  return {
      Unary("reciprocal", 0.51, Reciprocal, [](double x) { return 1 / x; }),
      {"divide", 0.51, [](Value x, Value y) { return x / y; }, std::divides()},
      Unary(
          "divide_by_constant", 1.5, [](Value x) { return x / 0.7F; }, [](double x) { return x / 0.7F; }),
      {"remainder", 0, Remainder, [](double x, double y) { return std::fmod(x, y); }},
      Unary("sqrt", 0.51, Sqrt, std::sqrt),
      Unary("rsqrt", 1, Rsqrt, [](double x) { return 1 / std::sqrt(x); }),
      {"divide_by_root", 2.5, OverBroadcastRoot,
       [](double x, double y) { return x / std::sqrt(double{static_cast<float>(y) + kEpsilon}); }},
      Unary("exp", 1, Exp, std::exp),
      Unary("expm1", 2, Expm1, std::expm1),
      Unary("log", 1.5, Log, std::log),
      Unary("log1p", 2, Log1p, std::log1p),
      {"pow", 1.5, Pow, [](double x, double y) { return std::pow(x, y); }},
      Unary("sigmoid", 3, Sigmoid, [](double x) { return 1 / (1 + std::exp(-x)); }),
      Unary("tanh", 3, Tanh, std::tanh),
      Unary("erf", 2, Erf, std::erf),
      Unary("sin", 2, Sin, std::sin),
      Unary("cos", 2, Cos, std::cos),
      Unary("tan", 3, Tan, std::tan),
      Unary("asin", 3, Asin, std::asin),
      Unary("acos", 2, Acos, std::acos),
      Unary("atan", 2, Atan, std::atan),
      {"atan2", 2.5, Atan2, [](double y, double x) { return std::atan2(y, x); }},
      Unary("sinh", 2, Sinh, std::sinh),
      Unary("cosh", 2, Cosh, std::cosh),
      Unary("asinh", 2.5, Asinh, std::asinh),
      Unary("acosh", 2.5, Acosh, std::acosh),
      Unary("atanh", 2.5, Atanh, std::atanh),
  };
}

double Flushed(double x) { return std::abs(x) < FLT_MIN ? std::copysign(0, x) : x; }

// A result may be on either side of the edges at which floats are flushed and overflow, if it is that near.
double Ulps(double actual, double exact) {
  if (std::isnan(actual) || std::isnan(exact)) return std::isnan(actual) && std::isnan(exact) ? 0 : INFINITY;
  if (std::signbit(actual) != std::signbit(exact)) return INFINITY;
  if (exact == 0 || std::isinf(exact)) return Flushed(actual) == exact ? 0 : INFINITY;
  const auto bounded = [](double x) { return std::clamp(std::abs(x), 0x1p-126, 0x1p128); };
  return std::ldexp(std::abs(bounded(actual) - bounded(exact)),
                    23 - std::min(std::ilogb(bounded(exact)), 127));
}

struct Arguments {
  Floats x;
  Floats y;
};

// Every pair of the numbers at which something changes.
Arguments Landmarks() {
  Floats marks = {0, 1e-40, FLT_MIN, 0.5, 1, 2, 3, 0x1p24 - 1, FLT_MAX, INFINITY, NAN};
  for (const float mark : Floats(marks)) marks.push_back(-mark);
  Arguments arguments;
  for (const float x : marks) {
    arguments.x.insert(arguments.x.end(), marks.size(), x);
    arguments.y.insert(arguments.y.end(), marks.begin(), marks.end());
  }
  // The ends of exp's and sinh's range, and floats that are very near a multiple of pi / 2.
  for (const float edge :
       {1.0F, 88.72284F, 87.33655F, 89.41599F, std::numbers::pi_v<float>, 0x1.f37c8ap95F, 0x1.f9cbe2p7F}) {
    for (const float x : {std::nextafter(edge, 0.0F), edge, std::nextafter(edge, FLT_MAX)}) {
      arguments.x.insert(arguments.x.end(), {x, -x});
      arguments.y.insert(arguments.y.end(), {1e9, 7});
    }
  }
  return arguments;
}

// Half are any bits at all, and half are of the sizes where the functions bend.
Arguments Samples(int64_t count, std::mt19937& random) {
  const auto draw = [&](bool moderate) {
    const auto x = std::bit_cast<float>(static_cast<uint32_t>(random()));
    int exponent = 0;
    return moderate ? std::ldexp(std::frexp(x, &exponent), static_cast<int>(random() % 12) - 4) : x;
  };
  Arguments arguments;
  for (int64_t i = 0; i < count; ++i) {
    const float x = draw(i % 2 == 0);
    arguments.x.push_back(x);
    // Every third exponent keeps x^y finite, but only just, and half of those are whole.
    const float steep = draw(true) / std::log2(std::abs(x));
    arguments.y.push_back(i % 3 != 0 ? draw(i % 4 < 2) : i % 12 < 6 ? steep : std::round(steep));
  }
  return arguments;
}

graph::Graph GraphOf(const Routine& routine, const Shape& shape) {
  graph::Graph graph;
  const Value x(graph, graph.AddInput("x", {kFloat32, shape}));
  const Value y(graph, graph.AddInput("y", {kFloat32, shape}));
  graph.AddOutput("result", routine.build(x, y).id());
  return graph;
}

// The nodes that take a step of a vector program.
int Steps(const graph::Graph& graph) {
  std::vector<bool> live(graph.nodes().size());
  live[graph.outputs()[0].node] = true;
  int steps = 0;
  for (graph::NodeId id = live.size(); id-- > 0;) {
    if (!live[id] || graph.IsConstant(id)) continue;
    const graph::Node& node = graph.node(id);
    for (const graph::NodeId operand : node.operands) live[operand] = true;
    if (node.As<graph::Elementwise>() || node.As<graph::Convert>() || node.As<graph::Lookup>()) ++steps;
  }
  return steps;
}

double WorstError(const std::string& backend, const Routine& routine, const Arguments& arguments) {
  const Shape shape = {std::ssize(arguments.x)};
  const graph::Graph graph = GraphOf(routine, shape);
  const std::vector<Tensor> inputs = {Tensor::Of(shape, arguments.x), Tensor::Of(shape, arguments.y)};
  const Tensor result = RunOn(backend, graph, inputs)[0];
  // So what the long sweep finds on the host holds for the chip.
  if (backend != "host") {
    EXPECT_TRUE(result == RunOn("host", graph, inputs)[0]) << routine.name;
  }

  Numbers errors;
  for (size_t i = 0; const float actual : result.values<float>()) {
    errors.push_back(Ulps(actual, routine.exact(Flushed(arguments.x[i]), Flushed(arguments.y[i]))));
    ++i;
  }
  const size_t worst = std::ranges::max_element(errors) - errors.begin();
  EXPECT_LE(errors[worst], routine.bound)
      << fmt::format("{} of {} (and {}) is {}", routine.name, arguments.x[worst], arguments.y[worst],
                     result.values<float>()[worst]);
  return errors[worst];
}

TEST_P(OpsTest, RoutinesAreRightAtLandmarks) {
  for (const Routine& routine : Routines()) WorstError(GetParam(), routine, Landmarks());
}

TEST_P(OpsTest, RoutinesKeepTheirBounds) {
  constexpr int64_t kBatch = 8192;
  const char* chosen = std::getenv("VTPU_FLOAT_SAMPLES");
  const int64_t count = GetParam() != "host" ? Rounds(1024)
                        : chosen != nullptr  ? std::stoll(chosen)
                                             : 4 * kBatch;
  for (const Routine& routine : Routines()) {
    std::mt19937 random;
    double worst = 0;
    for (int64_t done = 0; done < count && worst <= routine.bound; done += kBatch) {
      worst = std::max(worst, WorstError(GetParam(), routine, Samples(std::min(kBatch, count), random)));
    }
    if (chosen == nullptr) continue;
    fmt::print("{:20} {:.3f} ulp {:4} steps\n", routine.name, worst, Steps(GraphOf(routine, {})));
  }
}

TEST_P(OpsTest, OnePlusErfIsNearBesideOne) {
  Numbers arguments = {-INFINITY, -1e30, -0.0, 1e-30, 1e30, INFINITY};
  for (int i = -3000; i <= 3000; ++i) arguments.push_back(static_cast<float>(i / 256.0 * 1.0001));
  graph::Graph graph;
  const Value x(graph, graph.AddInput("x", {kFloat32, {std::ssize(arguments)}}));
  graph.AddOutput("sum", (1 + Erf(x / std::numbers::sqrt2)).id());
  EXPECT_LE(Steps(graph), 24);
  const Tensor sums =
      RunOn(GetParam(), graph, {Tensor::Of(x.shape(), Floats(arguments.begin(), arguments.end()))})[0];
  for (size_t i = 0; const float sum : sums.values<float>()) {
    const double argument = arguments[i++];
    EXPECT_NEAR(sum, std::erfc(-argument / std::numbers::sqrt2), argument < -10 ? 1e-22 : 0x1p-22)
        << argument;
  }
  Expect(Erf(Input(kFloat32, {-INFINITY, -8, 0, INFINITY, NAN})) + 1, kFloat32, {0, 0, 1, 2, NAN});
}

TEST_P(OpsTest, ExactCasesAreExact) {
  Numbers roots;
  Numbers bases;
  Numbers exponents;
  Numbers powers;
  for (int base = 2; base < 4096; base += 1 + (base / 32)) {
    roots.push_back(base);
    for (int exponent = 1; std::pow(base, exponent) <= 0x1p24; ++exponent) {
      bases.insert(bases.end(), {1.0 * base, -1.0 * base, std::pow(base, 2)});
      exponents.insert(exponents.end(), {1.0 * exponent, 1.0 * exponent, exponent / 2.0});
      powers.insert(powers.end(),
                    {std::pow(base, exponent), std::pow(-base, exponent), std::pow(base, exponent)});
    }
  }
  Expect(Pow(Input(kFloat32, bases), Input(kFloat32, exponents)), kFloat32, powers);
  const Value root = Input(kFloat32, roots);
  Expect(Sqrt(root * root), kFloat32, roots);
  Expect(root * (root + 1) / (root + 1), kFloat32, roots);
  Expect(root * 49 / 49, kFloat32, roots);
  Expect(Slice(Stack({root, root}, 0) / Sqrt(root * root), 0, 0, 1) * root,
         {kFloat32, {1, std::ssize(roots)}}, roots);
  Expect(Rsqrt(Input(kFloat32, {1, 4, 0x1p-126})), kFloat32, {1, 0.5, 0x1p63});
  Expect(Reciprocal(Input(kFloat32, {1, -4, 0x1p-126})), kFloat32, {1, -0.25, 0x1p126});
  const Value ends = Input(kFloat32, {-INFINITY, 0, INFINITY});
  Expect(Exp(ends), kFloat32, {0, 1, INFINITY});
  Expect(Sigmoid(ends), kFloat32, {0, 0.5, 1});
  Expect(Tanh(ends), kFloat32, {-1, 0, 1});
  Expect(Erf(ends), kFloat32, {-1, 0, 1});
  Expect(Cos(ends), kFloat32, {NAN, 1, NAN});
  Expect(Cosh(ends), kFloat32, {INFINITY, 1, INFINITY});
}

TEST_P(OpsTest, ConstantExponentsAgreeWithTheGeneralPower) {
  const Array x = Input(kFloat32, {-INFINITY, -2.5, -0.0, 0, 0.3, 7, INFINITY, NAN});
  for (const double y : {0.0, 1.0, 2.0, 3.0, -1.0, 0.5, -0.5, 0.75}) {
    Expect(Pow(x, y), x.type(), [&](const Index& i) { return std::pow(x(i), y); }, 2e-7);
  }
  Expect(Pow(2, Input(kFloat32, {-1, 10})), kFloat32, {0.5, 1024});
}

}  // namespace
}  // namespace vtpu::ops::test
