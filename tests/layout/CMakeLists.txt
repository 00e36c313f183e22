add_test(NAME layout COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_layout.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(layout PROPERTIES LABELS layout TIMEOUT 120)
