#include "sw/import/onnx.h"

#include <onnx/onnx_pb.h>

#include <bit>
#include <cmath>
#include <cstring>

#include "tests/fuzz/models.h"

namespace vtpu::fuzz {
namespace {

namespace proto = ::onnx;

// Changes one thing in a model, and leaves it a valid message.
class Mutator {
 public:
  explicit Mutator(std::mt19937& random) : random_(random) {}

  void Change(proto::ModelProto& model) {
    if (OneIn(20)) {
      if (auto* opset = Any(model.mutable_opset_import())) opset->set_version(1 + (random_() % 29));
    } else if (auto* function = OneIn(2) ? Any(model.mutable_functions()) : nullptr) {
      if (auto* node = Any(function->mutable_node())) Change(*node, *model.mutable_graph());
    } else {
      Change(*model.mutable_graph());
    }
  }

 private:
  bool OneIn(unsigned count) { return random_() % count == 0; }
  int64_t Integer() { return AwkwardNumber(random_); }
  float Real() {
    return OneIn(4) ? std::array{NAN, INFINITY, -INFINITY, 1e-45F, 3e38F}[random_() % 5]
                    : static_cast<float>(Integer()) / 2;
  }
  int ElementType() { return 1 + static_cast<int>(random_() % 26); }

  template <typename List>
  typename List::value_type* Any(List* list) {
    return list->empty() ? nullptr : list->Mutable(random_() % list->size());
  }

  // Removes an entry, adds one, or sets one.
  template <typename List>
  void Edit(List* list, const auto& set) {
    if (!list->empty() && OneIn(6)) {
      list->erase(list->begin() + (random_() % list->size()));
    } else {
      set(list->empty() || OneIn(5) ? *list->Add() : *Any(list));
    }
  }

  std::string TensorName(proto::GraphProto& graph) {
    if (auto* input = OneIn(3) ? Any(graph.mutable_input()) : nullptr) return input->name();
    if (auto* weight = OneIn(2) ? Any(graph.mutable_initializer()) : nullptr) return weight->name();
    auto* node = Any(graph.mutable_node());
    return node == nullptr || node->output().empty() || OneIn(4) ? "" : node->output(0);
  }

  void Change(proto::GraphProto& graph) {
    if (auto* weight = OneIn(3) ? Any(graph.mutable_initializer()) : nullptr) return Change(*weight);
    if (auto* input = OneIn(3) ? Any(graph.mutable_input()) : nullptr) return Change(*input);
    if (auto* node = Any(graph.mutable_node())) Change(*node, graph);
  }

  void Change(proto::ValueInfoProto& info) {
    auto& type = *info.mutable_type()->mutable_tensor_type();
    if (OneIn(5)) return type.set_elem_type(ElementType());
    Edit(type.mutable_shape()->mutable_dim(), [&](auto& axis) { axis.set_dim_value(Integer()); });
  }

  void Change(proto::NodeProto& node, proto::GraphProto& graph) {
    if (auto* attribute = OneIn(3) ? nullptr : Any(node.mutable_attribute())) return Change(*attribute);
    if (OneIn(5)) return node.set_op_type(graph.node().empty() ? "" : Any(graph.mutable_node())->op_type());
    if (OneIn(5))
      return Edit(node.mutable_output(), [&](std::string& name) { name = OneIn(2) ? "" : "new"; });
    if (OneIn(8)) return Edit(node.mutable_attribute(), [&](auto& attribute) { Change(attribute); });
    const std::string name = TensorName(graph);
    Edit(node.mutable_input(), [&](std::string& input) { input = name; });
  }

  void Change(proto::AttributeProto& attribute) {
    if (attribute.has_g()) return Change(*attribute.mutable_g());
    if (attribute.has_t()) return Change(*attribute.mutable_t());
    if (attribute.has_f()) return attribute.set_f(Real());
    if (attribute.has_i()) return attribute.set_i(Integer());
    if (!attribute.floats().empty()) return Edit(attribute.mutable_floats(), [&](float& x) { x = Real(); });
    Edit(attribute.mutable_ints(), [&](int64_t& x) { x = Integer(); });
  }

  // The seeds hold raw data, which is kept as long as the shape needs.
  void Change(proto::TensorProto& tensor) {
    constexpr double kMostElements = 2000;
    const bool reshapes = OneIn(3);
    if (reshapes && OneIn(4)) {
      tensor.set_data_type(ElementType());
    } else if (reshapes) {
      Edit(tensor.mutable_dims(), [&](int64_t& size) { size = Integer(); });
    }
    constexpr std::array<size_t, 17> kBytes = {1, 4, 1, 1, 2, 2, 4, 8, 1, 1, 2, 8, 4, 8, 1, 1, 2};
    const size_t width = kBytes[static_cast<size_t>(tensor.data_type()) % kBytes.size()];
    double count = 1;
    for (const int64_t size : tensor.dims()) count *= static_cast<double>(size);
    if (!(count >= 0 && count <= kMostElements)) return;
    std::string& data = *tensor.mutable_raw_data();
    data.resize(static_cast<size_t>(count) * width);
    if (reshapes || data.empty()) return;
    const int64_t element =
        tensor.data_type() == proto::TensorProto::FLOAT ? std::bit_cast<int32_t>(Real()) : Integer();
    std::memcpy(&data[random_() % (data.size() / width) * width], &element, width);
  }

  std::mt19937& random_;
};

}  // namespace

// With the name of a .pb file, the same bytes would be a tensor.
void Read(std::span<const std::byte> input) {
  try {
    DecodeOnnxTensor(input);
  } catch (const InputError&) {
    ImportAndCompile(input, ImportOnnx);
  }
}

bool Mutate(Bytes& input, std::mt19937& random) {
  proto::ModelProto model;
  if (!model.ParseFromArray(input.data(), static_cast<int>(input.size())) || !model.has_graph()) return false;
  Mutator(random).Change(model);
  input.resize(model.ByteSizeLong());
  return model.SerializeToArray(input.data(), static_cast<int>(input.size()));
}

}  // namespace vtpu::fuzz
