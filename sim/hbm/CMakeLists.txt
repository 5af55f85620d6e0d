find_package(tomlplusplus REQUIRED)

vtpu_library(memory_description SOURCES memory_description.cc LINKS vtpu_support)
target_link_libraries(vtpu_memory_description PRIVATE tomlplusplus::tomlplusplus)

vtpu_library(hbm SOURCES channel.cc hbm.cc timing_model.cc LINKS vtpu_memory_description vtpu_systemc)
