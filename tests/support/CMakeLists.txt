vtpu_test(support SOURCES support_test.cc LINKS vtpu_support)
