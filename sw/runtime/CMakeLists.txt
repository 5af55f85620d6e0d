vtpu_library(runtime SOURCES compare.cc executable.cc profile.cc samples.cc LINKS vtpu_driver)
