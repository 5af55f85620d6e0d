vtpu_library(sdram SOURCES sdram.cc LINKS vtpu_support)
