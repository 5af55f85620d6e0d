vtpu_library(support SOURCES file.cc interruption.cc printable.cc sparse_memory.cc)
