#include "sw/runtime/pictures.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace vtpu {
namespace {

using Layout = PictureInput::Layout;
constexpr int kAlpha = 3;

// `what` names the axes in a message.
Layout FindLayout(const std::vector<DeclaredAxis>& axes, const std::string& what) {
  const size_t rank = axes.size();
  const auto is_channels = [&](size_t axis) {
    return axes[axis].size == 1 || axes[axis].size == 3 || axes[axis].size == 4;
  };
  if (rank == 2) return {};
  if (rank == 3 || rank == 4) {
    const bool first = is_channels(rank - 3), last = is_channels(rank - 1);
    if (first && last) throw InputError("{} could have its channels first or last", what);
    if (first) return {*axes[rank - 3].size, true, rank - 2};
    if (last) return {*axes[rank - 1].size, false, rank - 3};
    if (rank == 3) return {.row_axis = 1};
  }
  const bool may_be_open = rank == 4 && (!axes[1].size || !axes[3].size);
  throw InputError("{} is no picture, which has rows, columns, and 1, 3 or 4 channels before or after them{}",
                   what, may_be_open ? ". Settle the channels with --shape" : "");
}

int64_t Position(const Layout& layout, int64_t pixels, int64_t pixel, int64_t channel) {
  return layout.channels_first ? channel * pixels + pixel : pixel * layout.channels + channel;
}

bool IsTransparent(const Picture::Pixel& pixel) { return pixel[kAlpha] != Picture::kFull; }
bool IsColoured(const Picture::Pixel& pixel) { return pixel[0] != pixel[1] || pixel[0] != pixel[2]; }

// From 0 to 1, in the model's order.
std::array<double, 4> Channels(const Picture::Pixel& pixel, int64_t channels, bool bgr) {
  std::array<double, 4> values{};
  std::ranges::transform(pixel, values.begin(), [](double level) { return level / Picture::kFull; });
  auto& [red, green, blue, alpha] = values;
  if (channels < 4 && IsTransparent(pixel)) {
    for (double* colour : {&red, &green, &blue}) *colour = *colour * alpha + 1 - alpha;
  }
  if (channels == 1 && IsColoured(pixel)) red = 0.299 * red + 0.587 * green + 0.114 * blue;  // ITU-R BT.601.
  if (channels > 1 && bgr) std::swap(red, blue);
  return values;
}

double OfChannel(const std::vector<double>& values, int64_t channel, double otherwise) {
  return values.empty() ? otherwise : values[channel % std::ssize(values)];
}

}  // namespace

PictureInput::PictureInput(DeclaredInput input, PictureOptions options)
    : input_(std::move(input)), options_(std::move(options)) {
  const std::string what = fmt::format("the input '{}', {},", input_.name, ToString(input_));
  layout_ = FindLayout(input_.axes.value_or(std::vector<DeclaredAxis>()), what);
  // A classifier's [batch, 784] would get the middle row of a picture that is scaled to 784 columns.
  if (const std::vector<DeclaredAxis>& axes = *input_.axes;
      axes.size() == 2 && axes[0].size.value_or(1) == 1 && axes[1].size) {
    throw InputError("{} is no picture, as it has no rows. Flatten the pixels, and save them as .npy", what);
  }
  for (const auto& [option, values] : {std::pair("--mean", options_.mean), {"--std", options_.deviation}}) {
    if (values.size() > 1 && std::ssize(values) != layout_.channels) {
      throw InputError("{} has {} values, but {} has {} channel{}", option, values.size(), what,
                       layout_.channels, layout_.channels == 1 ? "" : "s");
    }
  }
  const auto [low, high] = Range();
  for (const double mean : options_.mean) {
    if (mean >= std::min(low, high) && mean <= std::max(low, high)) continue;
    throw InputError("--mean {} is outside the pixels' range, {} to {}. Give theirs, such as --range 0,255",
                     mean, low, high);
  }
  // Such a model scales the pixels itself, and rounding would leave little of them.
  constexpr double kFewestLevels = 16;
  const double span = std::abs(high - low) / OfChannel(options_.deviation, 0, 1);
  if (!IsFloat(input_.dtype) && input_.dtype != DType::kBool && !input_.quantization &&
      span < kFewestLevels) {
    throw InputError(
        "{} has no scale, so --range, --mean and --std would round each pixel to one of about {:.0f} whole "
        "numbers. Leave them out",
        what, span + 1);
  }
}

Interval PictureInput::Range() const {
  if (options_.range) return *options_.range;
  if (options_.SetsValues() || IsFloat(input_.dtype)) return {0, 1};
  return SizeOf(input_.dtype) == 1 ? IntegerRange(input_.dtype) : Interval{0, 255};
}

Picture PictureInput::Fitted(const Picture& picture, Notes& notes) const {
  Extent scaled = extent_;
  if (!options_.stretch) {
    // The side that sets the scale is exact, and the other is rounded down, as in torchvision.
    const Extent least =
        options_.shorter_side ? Extent{*options_.shorter_side, *options_.shorter_side} : extent_;
    const bool by_width = least.width * picture.height >= least.height * picture.width;
    scaled = by_width ? Extent{least.width, least.width * picture.height / picture.width}
                      : Extent{least.height * picture.width / picture.height, least.height};
  }
  if (scaled.width < extent_.width || scaled.height < extent_.height) {
    throw InputError("--resize leaves {} x {} pixels, but the model takes {} x {}", scaled.width,
                     scaled.height, extent_.width, extent_.height);
  }
  if (!options_.stretch && !options_.shorter_side && extent_ != Extent{picture.width, picture.height}) {
    notes.push_back(
        fmt::format("scaled to {} x {}{}", extent_.width, extent_.height,
                    scaled == extent_ ? "" : ", without the sides that do not fit (see --resize)"));
  }
  return ScaleAndCrop(picture, scaled, extent_);
}

void PictureInput::Add(const Picture& picture, Notes& notes) {
  if (count_++ == 0) {
    const std::vector<DeclaredAxis>& axes = *input_.axes;
    extent_ = {axes[layout_.row_axis + 1].size.value_or(options_.shorter_side.value_or(picture.width)),
               axes[layout_.row_axis].size.value_or(options_.shorter_side.value_or(picture.height))};
  }
  if (picture.pixels.empty() || NumElements({extent_.height, extent_.width}) == 0) {
    throw InputError("a picture must have pixels");
  }
  const std::vector<Picture::Pixel> pixels = Fitted(picture, notes).pixels;
  if (layout_.channels < 4 && std::ranges::any_of(picture.pixels, IsTransparent)) {
    notes.emplace_back("what is transparent becomes white");
  }
  if (layout_.channels == 1 && std::ranges::any_of(picture.pixels, IsColoured)) {
    notes.emplace_back("its colours become grey");
  }

  const auto [low, high] = Range();
  const size_t first = values_.size();
  values_.resize(first + pixels.size() * layout_.channels);
  for (int64_t pixel = 0; pixel < std::ssize(pixels); ++pixel) {
    const std::array<double, 4> shares = Channels(pixels[pixel], layout_.channels, options_.bgr);
    for (int64_t channel = 0; channel < layout_.channels; ++channel) {
      values_[first + Position(layout_, std::ssize(pixels), pixel, channel)] =
          static_cast<float>((low + shares[channel] * (high - low) - OfChannel(options_.mean, channel, 0)) /
                             OfChannel(options_.deviation, channel, 1));
    }
  }
}

void PictureInput::AddArray(const Tensor& array, Notes& notes) {
  std::vector<DeclaredAxis> axes;
  for (const int64_t size : array.shape()) axes.push_back({size});
  // Three or four grey pictures have the shape of one in colour.
  const bool are_grey = layout_.channels == 1 && axes.size() == 3 && axes[0].size != 1 && axes[2].size > 4;
  const Layout layout = are_grey ? Layout{.row_axis = 1} : FindLayout(axes, ToString(array.type()));
  if (array.bytes().empty()) throw InputError("{} holds no picture", ToString(array.type()));
  Picture picture{array.shape()[layout.row_axis + 1], array.shape()[layout.row_axis]};
  const int64_t pixels = picture.width * picture.height;
  for (auto rest = array.values<uint8_t>(); !rest.empty(); rest = rest.subspan(pixels * layout.channels)) {
    picture.pixels.assign(pixels, {0, 0, 0, Picture::kFull});
    for (int64_t pixel = 0; pixel < pixels; ++pixel) {
      for (int64_t channel = 0; channel < std::max<int64_t>(layout.channels, 3); ++channel) {
        const uint8_t level = rest[Position(layout, pixels, pixel, channel % layout.channels)];
        picture.pixels[pixel][channel] = level * (Picture::kFull / 255);
      }
    }
    Add(picture, notes);
  }
}

Shape PictureInput::SampleShape() const {
  Shape shape;
  for (const DeclaredAxis& axis : *input_.axes) shape.push_back(axis.size.value_or(1));
  shape[layout_.row_axis] = extent_.height;
  shape[layout_.row_axis + 1] = extent_.width;
  return shape;
}

Tensor PictureInput::Finish(Notes& notes) const {
  Shape shape = SampleShape();
  if (layout_.row_axis == (layout_.channels_first ? 1 : 0)) shape.insert(shape.begin(), 1);
  shape[0] = count_;
  const Tensor reals = Tensor::Of(shape, values_);
  if (!options_.SetsValues()) {
    notes.push_back(
        fmt::format("pixels go from {} to {} (see --range, --mean and --std)", Range().low, Range().high));
  }
  Notes of_rounding;  // Far below a pixel's own step, or all that an integer can hold.
  if (IsFloat(input_.dtype)) return ConvertNumbers(reals, input_.dtype, of_rounding);
  if (!options_.SetsValues()) return QuantizeNumbers(reals, input_.dtype, {}, of_rounding);
  return QuantizeNumbers(reals, input_.dtype, input_.quantization.value_or(Quantization{}), notes);
}

}  // namespace vtpu
