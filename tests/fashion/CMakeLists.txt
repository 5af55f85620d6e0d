set(example ${PROJECT_SOURCE_DIR}/sw/examples/fashion)
add_custom_command(
  OUTPUT images.npy labels.npy
  COMMAND ${VTPU_NUMPY_PYTHON} ${example}/demo.py prepare . --count 500
  DEPENDS ${example}/dataset.py ${example}/demo.py
  VERBATIM)

vtpu_test(fashion SOURCES images.npy fashion_test.cc LINKS vtpu_import)
target_compile_definitions(fashion_test PRIVATE EXAMPLE="${example}" PREPARED="${CMAKE_CURRENT_BINARY_DIR}")

add_test(NAME FashionTest.Training COMMAND ${VTPU_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/training_test.py)
set_tests_properties(FashionTest.Training PROPERTIES ENVIRONMENT PYTHONPATH=${example})
