find_package(ZLIB REQUIRED)

vtpu_library(wave_file SOURCES fst_library.cc wave_file.cc wave_reader.cc LINKS vtpu_support)
target_link_libraries(vtpu_wave_file PRIVATE vtpu_verilated ZLIB::ZLIB)

vtpu_library(trace
  SOURCES layer_tracker.cc probe.cc probe_calls.cc save_file.cc wave_recorder.cc
  LINKS vtpu_isa vtpu_memory_description vtpu_wave_file)
