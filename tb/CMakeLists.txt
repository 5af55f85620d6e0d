# vtpu_wrapper(FILE PRESET...) verilates the module NAME in FILE as the class VNAME_PRESET, and lints it.
function(vtpu_wrapper file)
  cmake_path(GET file STEM name)
  set(sources ${CMAKE_CURRENT_SOURCE_DIR}/harness/tb_buffer_ports.sv ${CMAKE_CURRENT_SOURCE_DIR}/${file})
  foreach(preset IN LISTS ARGN)
    set(model ${name}_${preset})
    vtpu_verilate(${model} CLASS V${model} TOP ${name} PRESET ${preset} SOURCES ${sources})
    target_link_libraries(vtpu_benches PUBLIC ${model})

    get_target_property(files packages_${preset} RTL_FILES)
    add_custom_target(lint_${model}
      COMMAND ${VERILATOR_BIN} --lint-only -Wall --unroll-stmts 1 --top-module ${name} ${files} ${sources}
      DEPENDS packages_${preset}
      COMMENT "Linting ${model}"
      VERBATIM)
    add_dependencies(lint_rtl lint_${model})
  endforeach()
endfunction()

vtpu_library(benches
  SOURCES harness/axi_memory.cc harness/buffer_model.cc harness/harness.cc
          units/drain_ports.cc units/oracle.cc units/unit_bench.cc
  LINKS vtpu_random_programs)
target_compile_options(vtpu_benches PRIVATE -Og)

vtpu_wrapper(units/tb_units.sv tiny odd)

vtpu_test(blocks
  SOURCES units/every_unit_test.cc
  LINKS vtpu_benches)
