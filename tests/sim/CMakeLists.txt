vtpu_test(memory SOURCES hbm_test.cc memory_description_test.cc timing_model_test.cc LINKS vtpu_hbm)
target_compile_definitions(memory_test PRIVATE EXAMPLE_MEMORY_FILE="${PROJECT_SOURCE_DIR}/sim/hbm/hbm2.toml")
vtpu_test(platform SOURCES platform_test.cc LINKS vtpu_platform)
vtpu_test(sdram SOURCES sdram_test.cc LINKS vtpu_sdram)
