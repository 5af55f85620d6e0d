vtpu_library(bench SOURCES product.cc scalar_loop.cc LINKS vtpu_compiler vtpu_runtime)
# The yardstick must be the same in every kind of build.
set_source_files_properties(scalar_loop.cc PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")
