set(samples ${CMAKE_CURRENT_BINARY_DIR}/samples)
add_custom_command(
  OUTPUT ${samples}/scalar.npy
  COMMAND ${VTPU_NUMPY_PYTHON} ${CMAKE_CURRENT_SOURCE_DIR}/save_samples.py ${samples}
  DEPENDS save_samples.py
  VERBATIM)

vtpu_test(tensor SOURCES ${samples}/scalar.npy npy_test.cc tensor_test.cc LINKS vtpu_tensor)
target_compile_definitions(tensor_test PRIVATE NPY_SAMPLES="${samples}")
