vtpu_library(driver SOURCES allocator.cc device.cc LINKS vtpu_isa)
