vtpu_test(reference
  SOURCES arithmetic_test.cc coverage_test.cc machine_test.cc random_programs_test.cc units_test.cc
  LINKS vtpu_random_programs)
