# Debian's python3-numpy is installed for this interpreter only.
set(VTPU_NUMPY_PYTHON /usr/bin/python3 CACHE FILEPATH "A Python that has NumPy")

add_subdirectory(support)
add_subdirectory(graph)
add_subdirectory(tensor)
add_subdirectory(fashion)
add_subdirectory(sim)
add_subdirectory(driver)
add_subdirectory(import)
add_subdirectory(isa)
add_subdirectory(random)
add_subdirectory(reference)
