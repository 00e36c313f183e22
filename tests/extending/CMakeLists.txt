# svmcheck once more, from the same objects, with one more scenario, and one more kind in a copy of the list.
set(list "${PROJECT_SOURCE_DIR}/harness/memory/kind_list.cpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${list}")
file(READ "${list}" kinds)
string(REPLACE "each(buffer)" "each(buffer) each(pinned)" kinds "${kinds}")
file(GENERATE OUTPUT kind_list.cpp CONTENT "${kinds}")

add_executable(svmcheck_extended "${PROJECT_SOURCE_DIR}/cli/main.cpp" "${CMAKE_CURRENT_BINARY_DIR}/kind_list.cpp"
                                 after_fill.cpp pinned.cpp)
get_target_property(parts svmcheck LINK_LIBRARIES)
target_link_libraries(svmcheck_extended PRIVATE ${parts} svmcheck_testing)
target_compile_options(svmcheck_extended PRIVATE -O0)

add_test(NAME extending COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/new_kind.sh" "${CMAKE_CURRENT_BINARY_DIR}" $<TARGET_FILE:svmcheck>)
set_tests_properties(extending PROPERTIES LABELS cli SKIP_RETURN_CODE 77 TIMEOUT 300)
