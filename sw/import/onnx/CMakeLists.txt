find_package(Protobuf REQUIRED)
find_package(ONNX REQUIRED)

set(families activations arithmetic attention constants control convolution indexing losses normalization pooling
             products quantization recurrent reductions resize sampling sequences shapes)
list(TRANSFORM families REPLACE ".+" "operators/\\0.cc")
# These only describe a graph, and would take far longer to optimize than to run.
set(unoptimized ../onnx.cc doubles.cc inputs.cc operation.cc operators.cc origin_arithmetic.cc origins.cc scope.cc
                ${families})
set_source_files_properties(${unoptimized} TARGET_DIRECTORY vtpu_import PROPERTIES COMPILE_OPTIONS -O0)

target_sources(vtpu_import PRIVATE model.cc parse.cc weight.cc ${unoptimized})
target_link_libraries(vtpu_import PRIVATE onnx_proto vtpu_ops)
