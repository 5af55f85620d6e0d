#include "sw/ops/resize.h"

#include <algorithm>
#include <cmath>

#include "sw/import/onnx/operators.h"
#include "sw/ops/index.h"
#include "sw/ops/quantize.h"
#include "sw/support/limits.h"

namespace vtpu::onnx {
namespace {

struct AxisPlan {
  int64_t axis = 0;
  int64_t length = 0;  // Of the source.
  int64_t size = 0;    // Of the result.
  double scale = 1;
  double roi_start = 0;
  double roi_end = 1;
};

enum class Coordinates : uint8_t {
  kHalfPixel,
  kSymmetric,
  kPytorch,
  kAlignCorners,
  kAsymmetric,
  kHalfPixelForNearest,
  kCrop
};

ops::Grid GridOf(const AxisPlan& plan, Coordinates coordinates) {
  const auto length = static_cast<double>(plan.length);
  const auto size = static_cast<double>(plan.size);
  ops::Grid grid = ops::HalfPixelGrid(plan.size, plan.scale);
  switch (coordinates) {
    case Coordinates::kHalfPixel:
      return grid;
    case Coordinates::kSymmetric:
      grid.first += (length - (size / plan.scale)) / 2;
      return grid;
    case Coordinates::kPytorch:
      if (plan.size == 1) grid.first = 0;
      return grid;
    case Coordinates::kHalfPixelForNearest:
      grid.first += 0.5;
      return grid;
    case Coordinates::kAlignCorners:
      return ops::AlignedCornersGrid(plan.size, plan.length);
    case Coordinates::kAsymmetric:
      return ops::AsymmetricGrid(plan.size, plan.scale);
    case Coordinates::kCrop: {
      const double first = plan.roi_start * (length - 1);
      const double span = (plan.roi_end - plan.roi_start) * (length - 1);
      return plan.size > 1 ? ops::Grid{plan.size, first, span / (size - 1)}
                           : ops::Grid{plan.size, first + (span / 2)};
    }
  }
  __builtin_unreachable();
}

// In float32, as ONNX Runtime and PyTorch compute it. That decides which entry is nearest: 1 / (1 / 3.0f) is
// 3, and would be just less with more bits.
float PlaceOf(const AxisPlan& plan, Coordinates coordinates, int64_t i) {
  using enum Coordinates;
  const auto at = static_cast<float>(i);
  const auto scale = static_cast<float>(plan.scale);
  if (coordinates == kAsymmetric) return at / scale;
  if (coordinates == kHalfPixelForNearest) return (at + 0.5F) / scale;
  if (coordinates == kHalfPixel || (coordinates == kPytorch && plan.size > 1))
    return ((at + 0.5F) / scale) - 0.5F;
  const ops::Grid grid = GridOf(plan, coordinates);
  return static_cast<float>(grid.first + (static_cast<double>(i) * grid.step));
}

Value NearestEntries(Value x, const AxisPlan& plan, Coordinates coordinates, ops::Nearest rule) {
  using enum ops::Nearest;
  constexpr double kTie = 1e-6;  // ONNX Runtime takes a place this near a midpoint to be on it.
  Ints indices;
  for (int64_t i = 0; i < plan.size; ++i) {
    double place = PlaceOf(plan, coordinates, i);
    if (rule == kTiesDown) place -= 0.5 + kTie;
    if (rule == kTiesUp) place += 0.5 + kTie;
    const double entry = rule == kFloor || rule == kTiesUp ? std::floor(place) : std::ceil(place);
    indices.push_back(static_cast<int64_t>(std::clamp<double>(entry, 0, plan.length - 1)));
  }
  return ops::Take(x, ops::Constant(x.graph(), indices), plan.axis);
}

// Exporters give an empty tensor for an input that they mean to leave out.
std::vector<double> KnownReals(Operation& op, size_t i, std::string_view role) {
  if (!op.HasInput(i) || op.Input(i).num_elements() == 0) return {};
  return ops::Reals(op.Known(op.Input(i), role));
}

int64_t ToSize(double size) {
  if (!(size >= 0 && size <= limits::kResizedEntries))
    throw InputError("it cannot resize an axis to {} entries, only to at most {}", size,
                     limits::kResizedEntries);
  return static_cast<int64_t>(size);
}

std::vector<AxisPlan> PlanByScales(Value x, const Axes& axes, const std::vector<double>& scales) {
  RequireCount(scales.size(), std::ssize(axes), "scales");
  std::vector<AxisPlan> plans;
  for (size_t i = 0; i < axes.size(); ++i) {
    // The product is a float32, as in ONNX Runtime: 10 times 0.7f is 7.
    const float size = static_cast<float>(x.size(axes[i])) * static_cast<float>(scales[i]);
    if (!(scales[i] > 0)) throw InputError("a scale cannot be {}", scales[i]);
    plans.push_back({axes[i], x.size(axes[i]), ToSize(size), scales[i]});
  }
  return plans;
}

enum class Aspect : uint8_t { kStretch, kNotLarger, kNotSmaller };

std::vector<AxisPlan> PlanBySizes(Value x, const Axes& axes, const std::vector<double>& sizes,
                                  Aspect aspect) {
  RequireCount(sizes.size(), std::ssize(axes), "sizes");
  std::vector<AxisPlan> plans;
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t length = x.size(axes[i]);
    plans.push_back({axes[i], length, ToSize(sizes[i]), sizes[i] / static_cast<double>(length)});
  }
  if (aspect == Aspect::kStretch) return plans;
  const auto [least, most] = std::ranges::minmax(plans, {}, &AxisPlan::scale);
  for (AxisPlan& plan : plans) {
    plan.scale = aspect == Aspect::kNotLarger ? least.scale : most.scale;
    plan.size = ToSize(std::round(plan.scale * static_cast<double>(plan.length)));
  }
  return plans;
}

using AxisResizer = std::function<Value(Value, const AxisPlan&)>;

// Shrinking comes first, which leaves the other axes less to do.
Value ResizeAxes(Value x, std::vector<AxisPlan> plans, const AxisResizer& resize) {
  const auto keeps_size = [](const AxisPlan& plan) {
    return plan.size == plan.length && plan.roi_start == 0 && plan.roi_end == 1;
  };
  // ONNX Runtime and PyTorch copy a tensor that keeps its shape, whatever the scales are.
  if (std::ranges::all_of(plans, keeps_size)) return x;
  std::ranges::stable_sort(plans, {}, &AxisPlan::scale);
  for (const AxisPlan& plan : plans) {
    if (keeps_size(plan) && (plan.scale == 1 || plan.size == 0)) continue;
    if (plan.length == 0) throw InputError("it cannot resize an empty axis");
    x = plan.size == 0 ? ops::Slice(x, plan.axis, 0, 0) : resize(x, plan);
  }
  return x;
}

// Integers are interpolated as floats, and rounded once at the end.
Value Interpolate(Value x, const std::vector<AxisPlan>& plans, const AxisResizer& resize) {
  Value y = ResizeAxes(ops::Cast(x, DType::kFloat32), plans, resize);
  if (IsFloat(x.dtype())) return ops::Cast(y, x.dtype());
  if (SizeOf(x.dtype()) > 1) throw InputError("interpolating {} is not supported", ToString(x.dtype()));
  return ops::Quantize(y, 1, 0, x.dtype());
}

Value Nearest(Origins& origins, Value x, const std::vector<AxisPlan>& plans, const AxisResizer& resize) {
  const Encoded* bytes = origins.FindBytes(x);
  if (bytes == nullptr || !bytes->IsPerTensor()) return ResizeAxes(x, plans, resize);
  return origins.Decode({ResizeAxes(bytes->integers, plans, resize), bytes->scale, bytes->zero});
}

// Upsample, and Resize in opset 10.
Value ResizeByScales(Operation& op, const std::vector<double>& scales) {
  const Value x = op.Input(0);
  const std::vector<AxisPlan> plans = PlanByScales(x, ops::AxisRange(0, x.rank()), scales);
  if (op.Choice<bool>("mode", {{"nearest", false}, {"linear", true}, {"bilinear", true}})) {
    return Interpolate(x, plans, [](Value y, const AxisPlan& plan) {
      return ops::Resize(y, plan.axis, GridOf(plan, Coordinates::kAsymmetric));
    });
  }
  return Nearest(op.origins(), x, plans, [](Value y, const AxisPlan& plan) {
    // The rounding is ONNX Runtime's, since these opsets give none.
    return NearestEntries(y, plan, Coordinates::kAsymmetric,
                          plan.scale < 1 ? ops::Nearest::kCeil : ops::Nearest::kFloor);
  });
}

Value Upsample(Operation& op) {
  if (op.opset() >= 9) return ResizeByScales(op, KnownReals(op, 1, "the scales"));
  const auto scales = op.Get<std::vector<float>>("scales");
  return ResizeByScales(op, {scales.begin(), scales.end()});
}

std::vector<AxisPlan> Plan(Operation& op, Value x, Coordinates coordinates) {
  using enum Aspect;
  const Axes axes = ops::ResolveAxes(op.Get<Ints>("axes", ops::AxisRange(0, x.rank())), x.rank());
  const auto aspect =
      op.Choice<Aspect>("keep_aspect_ratio_policy",
                        {{"stretch", kStretch}, {"not_larger", kNotLarger}, {"not_smaller", kNotSmaller}});
  const std::vector<double> scales = KnownReals(op, 2, "the scales");
  const std::vector<double> sizes = KnownReals(op, 3, "the sizes");
  if (scales.empty() == sizes.empty()) throw InputError("it must have either scales or sizes");
  std::vector<AxisPlan> plans =
      sizes.empty() ? PlanByScales(x, axes, scales) : PlanBySizes(x, axes, sizes, aspect);
  op.OptionalInput(1);  // Only a crop has a use for it.
  if (coordinates != Coordinates::kCrop) return plans;
  const std::vector<double> roi = KnownReals(op, 1, "the region");
  RequireCount(roi.size(), 2 * std::ssize(plans), "bounds of the region");
  if (!std::ranges::all_of(roi, [](double bound) { return std::abs(bound) < 1e6; })) {
    throw InputError("the region is far outside the image");
  }
  for (size_t i = 0; i < plans.size(); ++i) {
    plans[i].roi_start = roi[i];
    plans[i].roi_end = roi[plans.size() + i];
  }
  return plans;
}

// Where a crop lies outside the source.
Value Extrapolate(Value y, const std::vector<AxisPlan>& plans, float fill) {
  for (const AxisPlan& plan : plans) {
    std::vector<uint8_t> outside;
    for (int64_t i = 0; i < plan.size; ++i) {
      const float at = PlaceOf(plan, Coordinates::kCrop, i);
      outside.push_back(at < 0 || at > static_cast<float>(plan.length - 1) ? 1 : 0);
    }
    if (std::ranges::count(outside, 1) == 0) continue;
    const Value mask = ops::Cast(ops::Constant(y.graph(), outside), DType::kBool);
    y = ops::Where(ops::Along(mask, plan.axis, y.rank()), fill, y);
  }
  return y;
}

Value Resize(Operation& op) {
  if (op.opset() < 11) return ResizeByScales(op, KnownReals(op, 1, "the scales"));
  using enum Coordinates;
  using enum ops::Nearest;
  const auto coordinates = op.Choice<Coordinates>("coordinate_transformation_mode",
                                                  {{"half_pixel", kHalfPixel},
                                                   {"half_pixel_symmetric", kSymmetric},
                                                   {"pytorch_half_pixel", kPytorch},
                                                   {"align_corners", kAlignCorners},
                                                   {"asymmetric", kAsymmetric},
                                                   {"tf_half_pixel_for_nn", kHalfPixelForNearest},
                                                   {"tf_crop_and_resize", kCrop}});
  const auto rounding = op.Choice<ops::Nearest>("nearest_mode", {{"round_prefer_floor", kTiesDown},
                                                                 {"round_prefer_ceil", kTiesUp},
                                                                 {"floor", kFloor},
                                                                 {"ceil", kCeil}});
  const int degree = op.Choice<int>("mode", {{"nearest", 0}, {"linear", 1}, {"cubic", 3}});
  ops::Interpolation interpolation = {op.Float("cubic_coeff_a", -0.75), op.Flag("antialias"),
                                      op.Flag("exclude_outside")};
  if (degree != 3) interpolation.cubic.reset();
  const float fill = op.Float("extrapolation_value", 0);

  const Value x = op.Input(0);
  const std::vector<AxisPlan> plans = Plan(op, x, coordinates);
  const AxisResizer resize = [&](Value y, const AxisPlan& plan) {
    return degree == 0 ? NearestEntries(y, plan, coordinates, rounding)
                       : ops::Resize(y, plan.axis, GridOf(plan, coordinates), interpolation);
  };
  const Value y = degree == 0 ? Nearest(op.origins(), x, plans, resize) : Interpolate(x, plans, resize);
  return coordinates == kCrop ? Extrapolate(y, plans, fill) : y;
}

}  // namespace

Rules ResizeRules() { return {{"Resize", 10, Resize}, {"Upsample", 7, Upsample}}; }

}  // namespace vtpu::onnx
