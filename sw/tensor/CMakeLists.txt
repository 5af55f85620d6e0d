vtpu_library(tensor SOURCES npy.cc tensor.cc type.cc LINKS vtpu_support)
