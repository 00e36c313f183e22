# What svmcheck asks of the operating system, on whichever system it is built for.
add_executable(os_tests child_test.cpp files_test.cpp helper.cpp pages_test.cpp)
if(WIN32)
  target_sources(os_tests PRIVATE adapters_test.cpp)
endif()
target_include_directories(os_tests PRIVATE "${PROJECT_SOURCE_DIR}")
target_link_libraries(os_tests PRIVATE svmcheck_os GTest::gtest)
target_compile_options(os_tests PRIVATE -O0)

add_library(os_test_library SHARED library.c)
set_target_properties(os_test_library PROPERTIES PREFIX "" SUFFIX .module)
add_dependencies(os_tests os_test_library)

# Not among the unit tests, which also run under sanitizers: its children crash on purpose.
add_test(NAME os_tests COMMAND os_tests --gtest_brief=1)
set_tests_properties(os_tests PROPERTIES LABELS os TIMEOUT 300)
