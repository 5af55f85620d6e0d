vtpu_library(support SOURCES file.cc printable.cc sparse_memory.cc)
