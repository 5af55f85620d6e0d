#include "tests/random/dice.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

namespace vtpu::random_programs {

Flavor FlavorOf(isa::Element element) {
  if (element == isa::Element::kBf16) return Flavor::kBf16;
  if (element == isa::Element::kFloat32) return Flavor::kFloat32;
  return element == isa::Element::kInt32 ? Flavor::kWords : Flavor::kBytes;
}

int32_t Dice::Size(int64_t most) {
  if (OneIn(6)) return static_cast<int32_t>(most);
  const int64_t least = int64_t{1} << Below(std::bit_width<uint64_t>(most));
  return Between(least, std::min(most, 2 * least - 1));
}

std::vector<int> Dice::Shuffled(int count) {
  std::vector<int> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  for (int i = 1; i < count; ++i) std::swap(numbers[i], numbers[Between(0, i)]);
  return numbers;
}

int32_t Dice::Integer(int bits) {
  auto number = static_cast<uint32_t>(Bits());
  if (OneIn(4)) {
    const uint32_t top = 1U << (bits - 1);
    number = Of({0U, 0U, 1U, ~0U, top, top, top - 1, top + 1, 1U << Below(bits)});
  } else if (OneIn(3)) {
    number = static_cast<int32_t>(number) >> Between(32 - bits, 31);
  }
  return static_cast<int32_t>(number << (32 - bits)) >> (32 - bits);
}

Dice::FloatStyle Dice::NewFloatStyle() {
  // Products leave the range near 64 and 190, sums near 3 and 253, and integers near 157. Short fractions
  // make ties and exact cancellations.
  return {.exponent = Of({127, 127, 127, 127, 127, 135, 157, 64, 190, 3, 253}),
          .spread = Of({0, 1, 3, 3, 14}),
          .fraction_bits = Of({1, 3, 8, 12, 23, 23, 23}),
          .special_one_in = Of({8, 100, 1000, 1000, 100'000})};
}

int32_t Dice::Float(const FloatStyle& style) {
  const int32_t sign = Bits() & INT32_MIN;
  if (OneIn(style.special_one_in)) {
    // Zero, subnormals, the ends of the range, infinity, NaNs, and the neighbors of 1 and of 2^31.
    return sign | Of({0, 0, 1, 0x0001'0000, 0x007f'ffff, 0x0080'0000, 0x0080'0001, 0x7f7f'ffff, 0x7f80'0000,
                      0x7f80'0000, 0x7f80'0001, 0x7fc0'0000, 0x7fa5'5a5a, 0x3f00'0000, 0x3f7f'ffff,
                      0x3f80'0000, 0x4eff'ffff, 0x4f00'0000});
  }
  const int exponent = std::clamp(style.exponent + Between(-style.spread, style.spread), 0, 254);
  const int32_t fraction =
      OneIn(16) ? Integer(23) & 0x7f'ffff : Below(1 << style.fraction_bits) << (23 - style.fraction_bits);
  return sign | exponent << 23 | fraction;
}

std::vector<std::byte> Dice::Data(Flavor flavor, int64_t bytes) {
  std::vector<std::byte> data;
  const auto append = [&](int32_t number, int size) {
    for (int i = 0; i < size; ++i) data.push_back(static_cast<std::byte>(number >> 8 * i));
  };
  while (std::ssize(data) < bytes) {
    const int64_t end = std::min(bytes, std::ssize(data) + 1 + bytes / 4);
    const FloatStyle style = OneIn(2) ? usual_floats_ : NewFloatStyle();
    while (std::ssize(data) < end) {
      if (flavor == Flavor::kBytes) append(Integer(8), 1);
      if (flavor == Flavor::kWords) append(Integer(), 4);
      if (flavor == Flavor::kBf16) append(Float(style) >> 16, 2);
      if (flavor == Flavor::kFloat32) append(Float(style), 4);
    }
  }
  data.resize(bytes);
  return data;
}

std::array<int32_t, 3> Dice::RelatedOperands(bool floating) {
  const auto near = [&](uint32_t number) {
    return static_cast<int32_t>(
        Of({number, number + Between(-2, 2), number + Between(-1, 1), number ^ 1U << Below(32)}));
  };
  if (!floating) {
    const uint32_t a = Integer();
    const int32_t b = Of({near(a), near(a), near(-a), Integer(), Integer()});
    return {static_cast<int32_t>(a), b, Of({Integer(), Between(-32, 31), -32, 0})};
  }
  const auto number = [&] { return std::bit_cast<float>(Float(NewFloatStyle())); };
  // Hosts differ in the NaNs that they make.
  const auto bits = [](float value) {
    return std::isnan(value) ? 0x7fc0'0000 : std::bit_cast<uint32_t>(value);
  };
  using Limits = std::numeric_limits<float>;
  const float a = Of({number(), number(), number(), Between(-9, 9) / 2.0F, 0x1p31F * Of({-1.0F, 1.0F})});
  const int32_t b =
      near(bits(Of({a, -a, number(), Limits::min() / a, Limits::min() / a, Limits::max() / a})));
  const float product = a * std::bit_cast<float>(b);
  return {std::bit_cast<int32_t>(a), b,
          near(bits(Of({-product, number(), product * 0x1p24F, product * 0x1p-24F})))};
}

isa::Element Dice::Element(bool floating) {
  using enum isa::Element;
  return floating ? Of({kBf16, kFloat32}) : Of({kInt8, kUint8, kInt16, kUint16, kInt32});
}

}  // namespace vtpu::random_programs
