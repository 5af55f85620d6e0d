vtpu_library(bench SOURCES collectives.cc problems.cc scalar_loop.cc workloads.cc LINKS vtpu_pod_platform vtpu_runtime_files)
# The yardstick must be the same in every kind of build.
set_source_files_properties(scalar_loop.cc PROPERTIES COMPILE_OPTIONS "-O2;-fno-tree-vectorize")
