find_package(nlohmann_json REQUIRED)

vtpu_test(compare
  SOURCES agreement_test.cc differences_test.cc
  LINKS vtpu_compare vtpu_preset_least vtpu_preset_odd vtpu_presets vtpu_random_runs)

vtpu_test(dump SOURCES dump_test.cc LINKS vtpu_cli vtpu_presets vtpu_test_model nlohmann_json::nlohmann_json)
