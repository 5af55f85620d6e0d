add_subdirectory(support)
add_subdirectory(tensor)
add_subdirectory(graph)
add_subdirectory(isa)
