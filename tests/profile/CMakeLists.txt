vtpu_test(profile SOURCES attribution_test.cc bounded_test.cc LINKS vtpu_profile)

list(JOIN VTPU_PRESETS " " chips)
foreach(suite causes_test.CausesTest page_test.PageTest timeline_test.TimelineTest)
  add_test(NAME profile.${suite} COMMAND ${VTPU_NUMPY_PYTHON} -B -m unittest ${suite}
           WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(profile.${suite} PROPERTIES
    ENVIRONMENT "VTPU=$<TARGET_FILE:vtpu>;VTPU_RTL_CHIPS=${chips};PYTHONPATH=${PROJECT_SOURCE_DIR}/tests/cli")
endforeach()
