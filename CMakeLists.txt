cmake_minimum_required(VERSION 3.22)
project(svmcheck VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Conformance harness for OpenCL shared virtual memory and host pointers")

include(cmake/Targets.cmake)
enable_testing()
add_subdirectory(tests/layers)
