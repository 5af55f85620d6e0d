// From protobuf's messages to the structs of model.h.
#include <onnx/onnx_pb.h>

#include <charconv>
#include <climits>
#include <cstring>

#include "sw/import/onnx/model.h"
#include "sw/tensor/size_limits.h"

namespace vtpu::onnx {
namespace {

namespace proto = ::onnx;

// The messages are those of ONNX 1.12. These fields came later, and are found among their unknown ones.
constexpr int kNodeOverload = 8;
constexpr int kFunctionDefaults = 11;
constexpr int kFunctionOverload = 13;

std::vector<std::string> LaterField(const google::protobuf::UnknownFieldSet& fields, int number) {
  std::vector<std::string> values;
  for (int i = 0; i < fields.field_count(); ++i) {
    const google::protobuf::UnknownField& field = fields.field(i);
    if (field.number() == number && field.type() == google::protobuf::UnknownField::TYPE_LENGTH_DELIMITED) {
      values.push_back(field.length_delimited());
    }
  }
  return values;
}

std::string Overload(const google::protobuf::UnknownFieldSet& fields, int number) {
  const std::vector<std::string> values = LaterField(fields, number);
  return values.empty() ? "" : values.back();
}

template <typename Message>
Message Parse(std::span<const std::byte> bytes, std::string_view what) {
  Message message;
  if (bytes.size() > INT_MAX) {
    throw InputError("an ONNX {} has less than 2 GiB in its own file, and any more as external data", what);
  }
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw InputError("not an ONNX {}, or one that is damaged or cut short", what);
  }
  return message;
}

// A field of numbers holds each element in its low bytes.
template <typename Field>
std::vector<std::byte> LowBytes(const Field& field, size_t size) {
  std::vector<std::byte> bytes(field.size() * size);
  for (int i = 0; i < field.size(); ++i) std::memcpy(&bytes[i * size], &field[i], size);
  return bytes;
}

std::vector<std::byte> ListedBytes(const proto::TensorProto& tensor, DType dtype) {
  const size_t size = SizeOf(dtype);
  switch (dtype) {
    case DType::kFloat32:
      return LowBytes(tensor.float_data(), size);
    case DType::kFloat64:
      return LowBytes(tensor.double_data(), size);
    case DType::kInt64:
      return LowBytes(tensor.int64_data(), size);
    case DType::kUint32:
    case DType::kUint64:
      return LowBytes(tensor.uint64_data(), size);
    default:
      return LowBytes(tensor.int32_data(), size);
  }
}

ExternalData ReadExternalData(const proto::TensorProto& tensor) {
  ExternalData data;
  for (const proto::StringStringEntryProto& entry : tensor.external_data()) {
    const std::string& text = entry.value();
    if (entry.key() == "location") data.location = text;
    if (entry.key() != "offset" && entry.key() != "length") continue;
    int64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc() || end != text.data() + text.size() || number < 0) {
      throw InputError("tensor '{}' has '{}' as the {} of its data", tensor.name(), text, entry.key());
    }
    if (entry.key() == "offset") data.offset = number;
    if (entry.key() == "length") data.length = number;
  }
  return data;
}

Weight ReadWeight(const proto::TensorProto& tensor) {
  Weight weight = {tensor.name(), {tensor.data_type()}, {tensor.dims().begin(), tensor.dims().end()}};
  RequireFewAxes(fmt::format("tensor '{}'", weight.name), weight.shape.size());
  // Of any type, since no output may replace its file.
  if (tensor.data_location() == proto::TensorProto::EXTERNAL) {
    weight.data = ReadExternalData(tensor);
  } else if (!weight.type.Loaded()) {
    return weight;
  } else if (tensor.has_raw_data()) {
    weight.data = weight.Decode(std::as_bytes(std::span(tensor.raw_data())));
  } else {
    weight.data = weight.Decode(ListedBytes(tensor, *weight.type.Loaded()));
  }
  return weight;
}

Declaration ReadDeclaration(const proto::ValueInfoProto& info) {
  const proto::TypeProto& type = info.type();
  Declaration declaration = {.name = info.name(), .type = {type.tensor_type().elem_type()}};
  if (type.has_sequence_type()) declaration.container = "a sequence";
  if (type.has_map_type()) declaration.container = "a map";
  if (type.has_optional_type()) declaration.container = "an optional";
  if (type.has_sparse_tensor_type()) declaration.container = "a sparse tensor";
  if (!type.tensor_type().has_shape()) return declaration;
  RequireFewAxes(fmt::format("tensor '{}'", info.name()), type.tensor_type().shape().dim_size());
  declaration.axes.emplace();
  for (const auto& axis : type.tensor_type().shape().dim()) {
    // Some exporters write -1 for an open axis.
    const bool fixed = axis.has_dim_value() && axis.dim_value() >= 0;
    declaration.axes->push_back({fixed ? std::optional(axis.dim_value()) : std::nullopt, axis.dim_param()});
  }
  return declaration;
}

// What leads the types of a domain's operators.
std::string DomainPrefix(const std::string& domain) {
  return domain.empty() || domain == "ai.onnx" ? "" : domain + ".";
}

// Reads the nodes of a model or of a function, each of which imports its own opsets.
class NodeReader {
 public:
  template <typename Message>
  explicit NodeReader(const Message& importer) {
    for (const auto& opset : importer.opset_import()) opsets_[DomainPrefix(opset.domain())] = opset.version();
  }

  Subgraph Read(const proto::GraphProto& message) const {
    if (message.sparse_initializer_size() > 0) {
      throw InputError("tensor '{}' is sparse, which is not supported",
                       message.sparse_initializer(0).values().name());
    }
    Subgraph graph;
    for (const auto& node : message.node()) graph.nodes.push_back(Read(node));
    for (const auto& tensor : message.initializer()) {
      if (!graph.weights.emplace(tensor.name(), ReadWeight(tensor)).second) {
        throw InputError("the model has two weights called '{}'", tensor.name());
      }
    }
    for (const auto& input : message.input()) {
      if (!graph.weights.contains(input.name())) graph.inputs.push_back(ReadDeclaration(input));
    }
    for (const auto& output : message.output()) graph.outputs.push_back(ReadDeclaration(output));
    for (const auto& value : message.value_info()) graph.values.push_back(ReadDeclaration(value));
    return graph;
  }

  Function Read(const proto::FunctionProto& message) const {
    Function function;
    for (const auto& node : message.node()) function.body.nodes.push_back(Read(node));
    for (const std::string& input : message.input()) function.body.inputs.push_back({input});
    for (const std::string& output : message.output()) function.body.outputs.push_back({output});
    for (const std::string& bytes : LaterField(message.unknown_fields(), kFunctionDefaults)) {
      const auto attribute = Parse<proto::AttributeProto>(std::as_bytes(std::span(bytes)), "model");
      function.defaults[attribute.name()] = Read(attribute);
    }
    return function;
  }

 private:
  Node Read(const proto::NodeProto& message) const {
    const std::string domain = DomainPrefix(message.domain());
    Node node;
    node.type = domain + message.op_type();
    node.inputs.assign(message.input().begin(), message.input().end());
    node.outputs.assign(message.output().begin(), message.output().end());
    // A node with no name goes by its first result's.
    node.name = message.name();
    for (const std::string& output : node.outputs) {
      if (node.name.empty()) node.name = output;
    }
    node.overload = Overload(message.unknown_fields(), kNodeOverload);
    node.opset = opsets_.contains(domain) ? opsets_.at(domain) : 0;
    for (const auto& attribute : message.attribute()) {
      if (!node.attributes.emplace(attribute.name(), Read(attribute)).second) {
        throw InputError("{} '{}' has attribute '{}' twice", node.type, node.name, attribute.name());
      }
    }
    return node;
  }

  Attribute Read(const proto::AttributeProto& message) const {
    if (!message.ref_attr_name().empty()) return AttributeReference{message.ref_attr_name()};
    switch (message.type()) {
      case proto::AttributeProto::INT:
        return message.i();
      case proto::AttributeProto::FLOAT:
        return message.f();
      case proto::AttributeProto::STRING:
        return message.s();
      case proto::AttributeProto::TENSOR:
        return ReadWeight(message.t());
      case proto::AttributeProto::GRAPH:
        return std::make_shared<const Subgraph>(Read(message.g()));
      case proto::AttributeProto::INTS:
        return std::vector<int64_t>(message.ints().begin(), message.ints().end());
      case proto::AttributeProto::FLOATS:
        return std::vector<float>(message.floats().begin(), message.floats().end());
      case proto::AttributeProto::STRINGS:
        return std::vector<std::string>(message.strings().begin(), message.strings().end());
      default:
        return {};
    }
  }

  std::map<std::string, int64_t> opsets_;
};

}  // namespace

Subgraph ParseModel(std::span<const std::byte> file) {
  const auto model = Parse<proto::ModelProto>(file, "model");
  if (!model.has_graph()) throw InputError("not an ONNX model: it has no graph");
  if (model.opset_import().empty()) throw InputError("the model names no opset: it may be cut short");
  Functions functions;
  for (const proto::FunctionProto& function : model.functions()) {
    functions[{DomainPrefix(function.domain()) + function.name(),
               Overload(function.unknown_fields(), kFunctionOverload)}] = NodeReader(function).Read(function);
  }
  Subgraph graph = NodeReader(model).Read(model.graph());
  InlineCalls(graph, functions, std::ssize(file));
  return graph;
}

Weight ParseTensor(std::span<const std::byte> file) {
  const auto tensor = Parse<proto::TensorProto>(file, "tensor");
  if (tensor.data_type() == proto::TensorProto::UNDEFINED)
    throw InputError("not an ONNX tensor: it has no type");
  return ReadWeight(tensor);
}

}  // namespace vtpu::onnx
