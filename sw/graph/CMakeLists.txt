vtpu_library(graph SOURCES access.cc compute.cc evaluate.cc fixed_point.cc graph.cc node.cc LINKS vtpu_isa vtpu_tensor)
