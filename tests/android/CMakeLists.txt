add_test(NAME through_adb COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/through_adb.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(through_adb PROPERTIES LABELS android SKIP_RETURN_CODE 77 TIMEOUT 300)
