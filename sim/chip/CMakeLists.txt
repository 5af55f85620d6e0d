vtpu_library(chip_module SOURCES chip_module.cc memory_bridge.cc register_master.cc LINKS vtpu_systemc vtpu_trace)

add_library(vtpu_presets INTERFACE)
foreach(preset IN LISTS VTPU_VERILATED_PRESETS)
  string(MAKE_C_IDENTIFIER Vtpu_${preset} class)
  configure_file(preset.cc.in ${preset}.cc @ONLY)
  # Nothing refers to this object, so a linker would drop it from an archive.
  add_library(vtpu_preset_${preset} OBJECT EXCLUDE_FROM_ALL ${CMAKE_CURRENT_BINARY_DIR}/${preset}.cc)
  target_link_libraries(vtpu_preset_${preset} PRIVATE vtpu_trace vtpu_rtl_${preset})
  target_sources(vtpu_preset_${preset} INTERFACE $<TARGET_OBJECTS:vtpu_preset_${preset}>)
  if(preset IN_LIST VTPU_PRESETS)
    target_link_libraries(vtpu_presets INTERFACE vtpu_preset_${preset})
  endif()
endforeach()
