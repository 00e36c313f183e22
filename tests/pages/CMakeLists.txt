# The sanitizers have an mmap of their own.
if(SVMCHECK_SANITIZE)
  return()
endif()

# svmcheck once more, from the same objects, which takes the pages for as large as it is told.
add_executable(svmcheck_paged "${PROJECT_SOURCE_DIR}/cli/main.cpp" larger_pages.cpp crossings.cpp)
get_target_property(parts svmcheck LINK_LIBRARIES)
target_link_libraries(svmcheck_paged PRIVATE ${parts} svmcheck_testing)
set(mmap mmap)
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  set(mmap mmap64)
endif()
target_compile_definitions(svmcheck_paged PRIVATE MMAP="${mmap}")
target_link_options(svmcheck_paged PRIVATE LINKER:--wrap=sysconf,--wrap=${mmap})
target_compile_options(svmcheck_paged PRIVATE -O0)

add_test(NAME page_sizes COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/check_page_sizes.py" $<TARGET_FILE:svmcheck_paged>)
set_tests_properties(page_sizes PROPERTIES LABELS cli SKIP_RETURN_CODE 77 TIMEOUT 300)
