vtpu_test(compiler
  SOURCES graphs_test.cc harness.cc operators_test.cc products_test.cc random_graphs.cc
  LINKS vtpu_compiler vtpu_open_device vtpu_presets vtpu_random_programs vtpu_runtime vtpu_test_model)
