# What svmcheck.exe is tested with under Wine; scripts/targets/windows.sh runs the tests.
if(NOT WIN32 OR NOT CMAKE_CROSSCOMPILING)
  return()
endif()

# The library exports each function that svmcheck calls.
set(api "${PROJECT_SOURCE_DIR}/harness/cl/api.hpp")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${api}")
file(READ "${api}" text)
string(REGEX MATCHALL "\nSVMCHECK_CORE\\(cl[A-Za-z]+" functions "${text}")
list(TRANSFORM functions REPLACE ".*\\((.*)" "FORWARD(\\1)\n")
list(JOIN functions "" functions)
file(CONFIGURE OUTPUT functions.inc CONTENT "${functions}")

add_library(forwarder MODULE callbacks.cpp forwarder.cpp misdeeds.cpp)
target_include_directories(forwarder PRIVATE "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(forwarder PRIVATE svmcheck_opencl_headers)
set_target_properties(forwarder PROPERTIES PREFIX "")
