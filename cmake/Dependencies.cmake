# Everything is linked statically or header-only: the executable must run on a machine that has only libc.
set(SVMCHECK_SOURCES "" CACHE PATH "Build the libraries from this folder of scripts/get-sources, and look for none")
find_package(Threads REQUIRED)

if(SVMCHECK_SOURCES)
  include(cmake/Sources.cmake)
else()
  set(Boost_USE_STATIC_LIBS ON)
  find_package(Boost CONFIG REQUIRED COMPONENTS program_options)
  find_package(GTest REQUIRED)
  find_package(nlohmann_json 3.9 REQUIRED)
  find_path(SVMCHECK_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)

  find_path(SVMCHECK_FMT_INCLUDE_DIR fmt/format.h REQUIRED)
  add_library(svmcheck_fmt INTERFACE)
  target_include_directories(svmcheck_fmt SYSTEM INTERFACE "${SVMCHECK_FMT_INCLUDE_DIR}")

  find_path(SVMCHECK_PUGIXML_INCLUDE_DIR pugixml.hpp REQUIRED)
  find_library(SVMCHECK_PUGIXML_LIBRARY NAMES libpugixml.a pugixml REQUIRED)
  if(NOT SVMCHECK_PUGIXML_LIBRARY MATCHES "\\.a$")
    message(WARNING "There is no static pugixml: the executable will need ${SVMCHECK_PUGIXML_LIBRARY} to run.")
  endif()
  add_library(svmcheck_pugixml INTERFACE)
  target_include_directories(svmcheck_pugixml SYSTEM INTERFACE "${SVMCHECK_PUGIXML_INCLUDE_DIR}")
  target_link_libraries(svmcheck_pugixml INTERFACE "${SVMCHECK_PUGIXML_LIBRARY}")
endif()

target_compile_definitions(svmcheck_fmt INTERFACE FMT_HEADER_ONLY)

add_library(svmcheck_opencl_headers INTERFACE)
target_include_directories(svmcheck_opencl_headers SYSTEM INTERFACE "${SVMCHECK_OPENCL_INCLUDE_DIR}")
target_compile_definitions(svmcheck_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300
                           CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)

if(SVMCHECK_PRECOMPILE)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(svmcheck_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
  target_link_libraries(svmcheck_precompiled PRIVATE svmcheck_fmt nlohmann_json::nlohmann_json)
  target_precompile_headers(svmcheck_precompiled PRIVATE <algorithm> <chrono> <filesystem> <fstream> <functional> <map>
                            <mutex> <ranges> <set> <thread> <fmt/format.h> <fmt/ranges.h> <nlohmann/json.hpp>)
endif()
