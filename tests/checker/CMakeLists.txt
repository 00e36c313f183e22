if(NOT TARGET svmcheck_checker_layer)
  return()
endif()

add_executable(checker_source_test source_test.cpp "${PROJECT_SOURCE_DIR}/checker/tracking/source.cpp")
target_include_directories(checker_source_test PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(checker_source_test PRIVATE GTest::gtest_main)
add_test(NAME checker_source COMMAND checker_source_test)
set_tests_properties(checker_source PROPERTIES LABELS layers TIMEOUT 60)

find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND)
  return()
endif()

add_executable(habits bench.cpp command_habits.cpp host_habits.cpp main.cpp process_habits.cpp)
# It is wrong on purpose, and the layer is to say so before a sanitizer does.
svmcheck_layer_options(habits)
target_link_libraries(habits PRIVATE OpenCL::OpenCL Threads::Threads)

add_test(NAME checker_habits COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_habits.py" $<TARGET_FILE:habits>
                                     $<TARGET_FILE:svmcheck_checker_layer> $<TARGET_FILE:lesser_layer>)
add_test(NAME own_cases_watched COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/own_cases.sh" "${PROJECT_BINARY_DIR}")
set_tests_properties(checker_habits own_cases_watched PROPERTIES LABELS layers SKIP_RETURN_CODE 77 TIMEOUT 600)
