file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(unit_tests PRIVATE svmcheck_run svmcheck_reports svmcheck_repro svmcheck_results svmcheck_pugixml
                                         svmcheck_testing svmcheck_worker GTest::gtest_main)
# Optimising the tests costs far more time than it saves.
target_compile_options(unit_tests PRIVATE -O0)

add_test(NAME unit_tests COMMAND unit_tests --gtest_brief=1)
set_tests_properties(unit_tests PROPERTIES LABELS unit TIMEOUT 300)
