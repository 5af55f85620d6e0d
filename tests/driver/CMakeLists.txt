vtpu_test(platform SOURCES platform_test.cc LINKS vtpu_platform)
