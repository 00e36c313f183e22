add_executable(explore_tests coverage_test.cpp generator_test.cpp histories_test.cpp model_test.cpp search_test.cpp sequence_test.cpp)
target_link_libraries(explore_tests PRIVATE svmcheck_explore GTest::gtest_main)
target_compile_options(explore_tests PRIVATE -O0)
target_compile_definitions(explore_tests PRIVATE "SVMCHECK_SEQUENCES=\"${PROJECT_SOURCE_DIR}/docs/sequences\"")
add_test(NAME explore_tests COMMAND explore_tests)
set_tests_properties(explore_tests PROPERTIES LABELS unit)

if(NOT SVMCHECK_ON_LINUX)
  return()
endif()

add_executable(write_reproducers write_reproducers.cpp)
target_link_libraries(write_reproducers PRIVATE svmcheck_explore)

foreach(check legal reproducers every_step two_replays any_sequence history known_faults bad_input interrupt)
  add_test(NAME explore_${check}
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_explore.sh" ${check} $<TARGET_FILE:svmcheck>
                   $<TARGET_FILE:faulty_layer> $<TARGET_FILE:strict_layer> $<TARGET_FILE:write_reproducers>)
  set_tests_properties(explore_${check} PROPERTIES LABELS explore SKIP_RETURN_CODE 77 TIMEOUT 300)
endforeach()
