find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter GLOBAL)
find_package(ZLIB REQUIRED)

file(GLOB presets CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rtl/presets/*.toml)
set(generated ${PROJECT_BINARY_DIR}/generated/sw/isa)
set(headers ${generated}/definition.h ${generated}/parameters.h ${generated}/presets.h ${generated}/units.h)
add_custom_command(
  OUTPUT ${headers}
  COMMAND Python3::Interpreter -B -m sw.isa.generate.cpp ${generated} ${presets}
  DEPENDS isa.toml generate/cpp.py generate/definition.py generate/presets.py ${presets}
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
  COMMENT "Generating the instruction set's C++ headers"
  VERBATIM)

vtpu_library(isa
  SOURCES ${headers} chip_config.cc instruction.cc operand_file.cc
  LINKS vtpu_tensor ZLIB::ZLIB)
