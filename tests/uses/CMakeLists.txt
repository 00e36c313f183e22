# svmcheck once more, from the same objects, with a tap that notes what each case uses. scripts/write-uses runs it.
add_executable(svmcheck_surveyed "${PROJECT_SOURCE_DIR}/cli/main.cpp" survey.cpp)
get_target_property(parts svmcheck LINK_LIBRARIES)
target_link_libraries(svmcheck_surveyed PRIVATE ${parts} svmcheck_testing)
target_compile_options(svmcheck_surveyed PRIVATE -O0)
