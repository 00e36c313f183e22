# How every svmcheck target is compiled and linked.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The time of a run is the driver's. Hot loops ask for more where they stand; the rest builds twice as fast this way.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(SVMCHECK_WERROR "Treat warnings as errors" OFF)
option(SVMCHECK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(CMAKE_UNITY_BUILD "Compile each target's sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Sources per batch")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SVMCHECK_WERROR}>:-Werror>)
if(SVMCHECK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# Intel's driver needs a newer libstdc++ than many systems have, and does not load beside the system's.
add_library(svmcheck_static_runtime INTERFACE)
target_link_options(svmcheck_static_runtime INTERFACE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)

find_path(SVMCHECK_OPENCL_INCLUDE_DIR CL/cl.h REQUIRED)
add_library(svmcheck_opencl_headers INTERFACE)
target_include_directories(svmcheck_opencl_headers SYSTEM INTERFACE "${SVMCHECK_OPENCL_INCLUDE_DIR}")
target_compile_definitions(svmcheck_opencl_headers INTERFACE CL_TARGET_OPENCL_VERSION=300
                           CL_USE_DEPRECATED_OPENCL_1_1_APIS CL_USE_DEPRECATED_OPENCL_1_2_APIS)
