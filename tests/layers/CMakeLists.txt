# OpenCL layers (OPENCL_LAYERS) that stand in for bad and strict drivers.

# svmcheck_layer(NAME SOURCES...) builds libNAME.so in this folder's build directory.
function(svmcheck_layer name)
  add_library(${name} MODULE "${PROJECT_SOURCE_DIR}/tests/layers/entry/layer.cpp" ${ARGN})
  target_include_directories(${name} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${name} PRIVATE svmcheck_opencl_headers svmcheck_static_runtime)
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/layers"
                                           UNITY_BUILD_BATCH_SIZE 0)
  # A layer is loaded into executables that have no sanitizer run time, too.
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all)
endfunction()

add_subdirectory(faulty)
add_subdirectory(lesser)
add_subdirectory(misbehaving)
add_subdirectory(strict)
