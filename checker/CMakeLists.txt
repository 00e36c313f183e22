add_subdirectory(protocol)

# svmcheck_layer_options(TARGET): how every OpenCL layer and its parts are built.
function(svmcheck_layer_options target)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE svmcheck_opencl_headers svmcheck_static_runtime)
  # A layer is loaded into executables that have no sanitizer run time, too.
  target_compile_options(${target} PRIVATE -fno-sanitize=all)
  target_link_options(${target} PRIVATE -fno-sanitize=all)
endfunction()

if(NOT CMAKE_SYSTEM_NAME STREQUAL "Linux")
  return()
endif()

add_library(svmcheck_checker OBJECT checker.cpp)
svmcheck_layer_options(svmcheck_checker)
set_target_properties(svmcheck_checker PROPERTIES UNITY_BUILD_MODE GROUP)
set_source_files_properties(checker.cpp PROPERTIES UNITY_GROUP checks)
foreach(folder os tracking checks perturb)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  target_sources(svmcheck_checker PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()
# Other modules call into it until the process ends, and a signal handler cannot wait for the dynamic linker.
target_link_options(svmcheck_checker INTERFACE LINKER:-z,nodelete LINKER:-z,now
                    "LINKER:--version-script,${CMAKE_CURRENT_SOURCE_DIR}/entry/exports.map")
target_link_libraries(svmcheck_checker PUBLIC Threads::Threads ${CMAKE_DL_LIBS})

add_library(svmcheck_checker_layer MODULE main.cpp entry/layer.cpp)
svmcheck_layer_options(svmcheck_checker_layer)
target_link_libraries(svmcheck_checker_layer PRIVATE svmcheck_checker)
target_link_options(svmcheck_checker_layer PRIVATE LINKER:--gc-sections $<$<CONFIG:Release>:-s>)
