find_package(OpenCL QUIET)
if(NOT OpenCL_FOUND OR NOT TARGET svmcheck_checker_layer)
  return()
endif()

add_executable(habits bench.cpp command_habits.cpp host_habits.cpp main.cpp process_habits.cpp)
# It is wrong on purpose, and the layer is to say so before a sanitizer does.
svmcheck_layer_options(habits)
target_link_libraries(habits PRIVATE OpenCL::OpenCL Threads::Threads)

add_test(NAME checker_habits COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/test_habits.py" $<TARGET_FILE:habits>
                                     $<TARGET_FILE:svmcheck_checker_layer> $<TARGET_FILE:lesser_layer>)
set_tests_properties(checker_habits PROPERTIES LABELS layers SKIP_RETURN_CODE 77 TIMEOUT 600)
