# OpenCL layers (OPENCL_LAYERS) that stand in for bad and strict drivers.

# svmcheck_layer(NAME SOURCES...) builds libNAME.so in this folder's build directory.
function(svmcheck_layer name)
  add_library(${name} MODULE "${PROJECT_SOURCE_DIR}/checker/entry/layer.cpp" ${ARGN})
  svmcheck_layer_options(${name})
  set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/layers"
                                           UNITY_BUILD_BATCH_SIZE 0)
endfunction()

add_subdirectory(faulty)
add_subdirectory(lesser)
add_subdirectory(misbehaving)
add_subdirectory(strict)
