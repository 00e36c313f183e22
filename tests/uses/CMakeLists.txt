# svmcheck once more, from the same objects, with a tap that notes what each case uses. scripts/write-uses runs it.
add_executable(svmcheck_surveyed "${PROJECT_SOURCE_DIR}/cli/main.cpp" survey.cpp)
get_target_property(parts svmcheck LINK_LIBRARIES)
target_link_libraries(svmcheck_surveyed PRIVATE ${parts} svmcheck_testing)
target_compile_options(svmcheck_surveyed PRIVATE -O0)

add_test(NAME uses_survey COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_survey.sh" $<TARGET_FILE:svmcheck_surveyed>)
set_tests_properties(uses_survey PROPERTIES LABELS cli SKIP_RETURN_CODE 77 TIMEOUT 300)
