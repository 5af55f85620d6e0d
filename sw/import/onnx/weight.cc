#include "sw/import/onnx/weight.h"

#include <algorithm>
#include <array>
#include <fstream>
#include <vector>

#include "sw/support/error.h"
#include "sw/tensor/size_limits.h"

namespace vtpu::onnx {
namespace {

namespace fs = std::filesystem;

struct TypeFacts {
  std::string_view name;
  std::optional<DType> loaded;
  int packed_bits = 0;
};

TypeFacts FactsOf(ElementType type) {
  using enum DType;
  // In the order of their codes.
  static constexpr auto kTypes = std::to_array<TypeFacts>({
      {"undefined"},       {"float32", kFloat32}, {"uint8", kUint8},     {"int8", kInt8},
      {"uint16", kUint16}, {"int16", kInt16},     {"int32", kInt32},     {"int64", kInt64},
      {"string"},          {"bool", kBool},       {"float16", kFloat16}, {"float64", kFloat64},
      {"uint32", kUint32}, {"uint64", kUint64},   {"complex64"},         {"complex128"},
      {"bfloat16", kBf16}, {"float8e4m3fn"},      {"float8e4m3fnuz"},    {"float8e5m2"},
      {"float8e5m2fnuz"},  {"uint4", kUint8, 4},  {"int4", kInt8, 4},    {"float4e2m1"},
      {"float8e8m0"},      {"uint2", kUint8, 2},  {"int2", kInt8, 2},    {"float6e2m3"},
      {"float6e3m2"},
  });
  return type.code >= 0 && type.code < std::ssize(kTypes) ? kTypes[type.code] : TypeFacts{};
}

int64_t StoredBytes(const Weight& weight) {
  const int64_t count = NumElements(weight.shape);
  const int bits = weight.type.PackedBits();
  return bits == 0 ? count * SizeOf(*weight.type.Loaded()) : ((count * bits) + 7) / 8;
}

void RequireBytes(const Weight& weight, int64_t bytes) {
  if (bytes == StoredBytes(weight)) return;
  throw InputError("tensor '{}' is {}{}, which takes {} bytes, but has {}", weight.name, weight.type.Name(),
                   ToString(weight.shape), StoredBytes(weight), bytes);
}

bool IsWithin(const fs::path& folder, const fs::path& path) {
  return std::ranges::mismatch(folder, path).in1 == folder.end();
}

InputError Fault(const Weight& weight, const ExternalData& data, std::string_view what) {
  return InputError("tensor '{}' has its data in '{}', which {}", weight.name, data.location, what);
}

fs::path FindExternal(const Weight& weight, const ExternalData& data, const fs::path& model) {
  const auto fault = [&](std::string_view what) { return Fault(weight, data, what); };
  if (model.empty()) throw fault("cannot be found without the model's path");
  if (data.location.find('\0') != std::string::npos) {
    throw InputError("tensor '{}' has its data in a file whose name holds a NUL byte", weight.name);
  }
  RequireWithinLimits(fmt::format("tensor '{}'", weight.name), {*weight.type.Loaded(), weight.shape});
  const fs::path home = fs::canonical(fs::absolute(model).parent_path());
  // In Hugging Face's cache, the model and its data are both links into one other folder.
  const fs::path real_home = fs::weakly_canonical(fs::absolute(model)).parent_path();
  if (!IsWithin(home, (home / data.location).lexically_normal()))
    throw fault("is outside the model's folder");
  std::error_code error;
  const fs::path path = fs::canonical(home / data.location, error);
  if (error) throw fault("cannot be read: " + error.message());
  if (!IsWithin(home, path) && !IsWithin(real_home, path)) {
    throw fault("is outside the model's folder, by a link. If that is meant, copy both files with cp -L");
  }
  const auto size = static_cast<int64_t>(fs::file_size(path, error));
  if (error) throw fault("cannot be read: " + error.message());
  const int64_t length = data.length.value_or(StoredBytes(weight));
  RequireBytes(weight, length);
  if (length > size - data.offset) throw fault("is too short");
  return path;
}

std::vector<std::byte> ReadExternal(const Weight& weight, const ExternalData& data, const fs::path& model) {
  std::ifstream file(FindExternal(weight, data, model), std::ios::binary);
  std::vector<std::byte> bytes(StoredBytes(weight));
  if (!file.seekg(data.offset).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes))) {
    throw Fault(weight, data, "cannot be read");
  }
  return bytes;
}

}  // namespace

std::string ElementType::Name() const {
  const std::string_view name = FactsOf(*this).name;
  return name.empty() ? fmt::format("of type {}", code) : std::string(name);
}

std::optional<DType> ElementType::dtype() const { return PackedBits() == 0 ? Loaded() : std::nullopt; }

DType ElementType::Require(std::string_view role) const {
  if (!dtype()) throw InputError("{} is {}, which is not supported", role, Name());
  return *dtype();
}

int ElementType::PackedBits() const { return FactsOf(*this).packed_bits; }

std::optional<DType> ElementType::Loaded() const { return FactsOf(*this).loaded; }

Tensor Weight::Decode(std::span<const std::byte> bytes) const {
  RequireBytes(*this, std::ssize(bytes));
  const DType dtype = *type.Loaded();
  std::vector<std::byte> elements(bytes.begin(), bytes.end());
  if (dtype == DType::kBool) {
    for (std::byte& element : elements) element = std::byte{element != std::byte{0}};
  }
  if (const int bits = type.PackedBits(); bits != 0) {
    elements.resize(NumElements(shape));
    for (size_t i = 0; i < elements.size(); ++i) {
      // The element goes to the top of a byte, and comes down with its sign.
      const auto top = static_cast<uint8_t>(bytes[i * bits / 8] << (8 - bits - (i * bits % 8)));
      elements[i] = static_cast<std::byte>((IsSigned(dtype) ? static_cast<int8_t>(top) : top) >> (8 - bits));
    }
  }
  return {{dtype, shape}, std::move(elements)};
}

int64_t Weight::RequireData(const fs::path& model) const {
  const auto* external = std::get_if<ExternalData>(&data);
  if (external == nullptr || !type.Loaded()) return 0;
  FindExternal(*this, *external, model);
  return StoredBytes(*this);
}

Tensor Weight::Load(const fs::path& model) const {
  if (!type.Loaded()) type.Require(fmt::format("tensor '{}'", name));
  const auto* external = std::get_if<ExternalData>(&data);
  return external != nullptr ? Decode(ReadExternal(*this, *external, model)) : std::get<Tensor>(data);
}

}  // namespace vtpu::onnx
