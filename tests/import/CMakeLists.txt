# Builds .tflite files in memory, for any test that needs a model: see test_model.h.
vtpu_library(test_model SOURCES random_models.cc reference_kernels.cc test_model.cc LINKS vtpu_import)
target_compile_options(vtpu_test_model PRIVATE -O1)

vtpu_test(import SOURCES operators_test.cc refusals_test.cc LINKS vtpu_test_model)
