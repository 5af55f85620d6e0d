vtpu_test(compiler
  SOURCES attributes_test.cc cycles_test.cc graphs_test.cc harness.cc networks_test.cc operators_test.cc
          products_test.cc random_graphs.cc
  LINKS vtpu_compiler vtpu_open_device vtpu_presets vtpu_random_programs vtpu_runtime vtpu_test_model)
