vtpu_library(runtime SOURCES compare.cc executable.cc profile.cc samples.cc LINKS vtpu_driver)
vtpu_library(runtime_files SOURCES files.cc LINKS vtpu_compiler vtpu_import vtpu_isa)
