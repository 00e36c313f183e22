# The whole default run on real drivers. Each test keeps both cores of a small machine busy by itself.
foreach(name known_faults strict_driver upgrade package workarounds)
  add_test(NAME ${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/${name}.sh" "${PROJECT_BINARY_DIR}")
  set_tests_properties(${name} PROPERTIES LABELS suites SKIP_RETURN_CODE 77 TIMEOUT 1200 PROCESSORS 2)
endforeach()
