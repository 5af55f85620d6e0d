vtpu_library(tensor SOURCES npy.cc size_limits.cc tensor.cc type.cc LINKS vtpu_support)

find_package(PkgConfig REQUIRED)
pkg_check_modules(Pictures REQUIRED IMPORTED_TARGET stb libexif)
vtpu_library(picture SOURCES picture.cc LINKS vtpu_support)
target_link_libraries(vtpu_picture PRIVATE PkgConfig::Pictures)
