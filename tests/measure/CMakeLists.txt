add_executable(measure_tests cost_gate_test.cpp costs_report_test.cpp measurement_files_test.cpp porting_test.cpp
                             zero_copy_test.cpp)
target_link_libraries(measure_tests PRIVATE svmcheck_reports GTest::gtest_main)
target_compile_options(measure_tests PRIVATE -O0)
add_test(NAME measure_tests COMMAND measure_tests)
set_tests_properties(measure_tests PROPERTIES LABELS unit)

if(NOT SVMCHECK_ON_LINUX)
  return()
endif()

add_test(NAME measure_on_a_driver
         COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/on_a_driver.sh" $<TARGET_FILE:svmcheck> $<TARGET_FILE:strict_layer>
                 $<TARGET_FILE:faulty_layer>)
set_tests_properties(measure_on_a_driver PROPERTIES LABELS measure SKIP_RETURN_CODE 77 TIMEOUT 300 RUN_SERIAL ON)
