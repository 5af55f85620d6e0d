vtpu_test(bench SOURCES problems_test.cc LINKS vtpu_bench)
target_compile_definitions(bench_test PRIVATE EXAMPLES="${PROJECT_SOURCE_DIR}/sw/examples")
