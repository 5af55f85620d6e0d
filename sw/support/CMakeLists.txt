vtpu_library(support SOURCES file.cc sparse_memory.cc)
