cmake_minimum_required(VERSION 3.22)
project(svmcheck VERSION 0.2.0 LANGUAGES C CXX
        DESCRIPTION "Conformance harness for OpenCL shared virtual memory and host pointers")

include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)

foreach(folder checker kernels harness/text harness/os harness/cl harness/memory harness/results harness/protocol
               harness/verdict harness/repro harness/testing harness/worker harness/run harness/check harness/explore harness/measure suites reports
               cli)
  add_subdirectory(${folder})
endforeach()

enable_testing()
include(cmake/DeviceTests.cmake)
option(BUILD_TESTING "Build svmcheck's own tests" ON)
if(BUILD_TESTING)
  add_subdirectory(tests)
endif()
include(cmake/Package.cmake)
