add_subdirectory(support)
add_subdirectory(sim)
add_subdirectory(driver)
add_subdirectory(import)
