vtpu_library(compare
  SOURCES comparer.cc difference.cc read_contents.cc shadow.cc
  LINKS vtpu_reference vtpu_runtime)
