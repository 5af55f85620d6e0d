vtpu_describe_chip(${CMAKE_CURRENT_SOURCE_DIR}/odd.toml)
vtpu_add_chip(odd PRESET odd)
vtpu_add_chip(gated PRESET odd OPTIONS -DVTPU_GATE_CLOCKS)
# It has the narrowest rows, ports and positions, and lacks all that a chip may lack.
vtpu_add_chip(least PRESET tangnano20k)

vtpu_library(random_runs SOURCES chips.cc runs.cc LINKS vtpu_driver vtpu_platform vtpu_random_programs)

vtpu_test(rtl
  SOURCES clock_gates_test.cc products_test.cc random_programs_test.cc
  LINKS vtpu_preset_gated vtpu_preset_least vtpu_preset_odd vtpu_presets vtpu_random_runs)

if(VTPU_FAST_OPTIONS)
  vtpu_test(primitives SOURCES primitives_test.cc LINKS vtpu_verilated)
endif()

# For `make soak`, with more chips than `make test` has time to build.
find_package(CLI11 REQUIRED)
add_executable(soak EXCLUDE_FROM_ALL soak.cc)
target_link_libraries(soak PRIVATE CLI11::CLI11 vtpu_preset_least vtpu_preset_odd vtpu_presets vtpu_random_runs)
file(GLOB soak_presets CONFIGURE_DEPENDS soak/*.toml)
foreach(file IN LISTS soak_presets)
  cmake_path(GET file STEM name)
  vtpu_describe_chip(${file})
  vtpu_add_chip(${name} PRESET ${name} FAST)
  target_link_libraries(soak PRIVATE vtpu_preset_${name})
endforeach()
foreach(board IN LISTS VTPU_BOARDS)
  if(NOT board STREQUAL tangnano20k AND NOT TARGET vtpu_preset_${board})
    vtpu_add_chip(${board} PRESET ${board} FAST)
    target_link_libraries(soak PRIVATE vtpu_preset_${board})
  endif()
endforeach()
