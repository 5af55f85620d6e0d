vtpu_describe_chip(${CMAKE_CURRENT_SOURCE_DIR}/odd.toml)
vtpu_verilate(vtpu_rtl_odd CLASS Vtpu_odd TOP tpu PRESET odd PROBED)
vtpu_verilate(vtpu_rtl_gated CLASS Vtpu_gated TOP tpu PRESET odd PROBED OPTIONS -DVTPU_GATE_CLOCKS)
# It has the narrowest rows, ports and positions, and lacks all that a chip may lack.
vtpu_verilate(vtpu_rtl_least CLASS Vtpu_least TOP tpu PRESET tangnano20k PROBED)

vtpu_test(rtl
  SOURCES chips.cc clock_gates_test.cc random_programs_test.cc
  LINKS vtpu_driver vtpu_platform vtpu_presets vtpu_random_programs vtpu_rtl_gated vtpu_rtl_least vtpu_rtl_odd)

if(VTPU_FAST_OPTIONS)
  vtpu_test(primitives SOURCES primitives_test.cc LINKS vtpu_verilated)
endif()
