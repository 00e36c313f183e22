svmcheck_layer(strict_layer
  block.cpp enqueue.cpp events.cpp extensions.cpp host_block.cpp kernels.cpp lock.cpp maps.cpp memory.cpp
  objects.cpp report.cpp scheduler.cpp strict.cpp svm.cpp transfers.cpp work.cpp
  ../lesser/claims.cpp ../lesser/limits.cpp ../lesser/versions.cpp)
find_package(Threads REQUIRED)
target_link_libraries(strict_layer PRIVATE Threads::Threads)
# The layer's thread outlives the loader's dlclose.
target_link_options(strict_layer PRIVATE LINKER:-z,nodelete)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_executable(tutorial_habits habits/tutorial_habits.cpp)
  target_include_directories(tutorial_habits PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(tutorial_habits PRIVATE svmcheck_opencl_headers svmcheck_static_runtime OpenCL::OpenCL)
  set_target_properties(tutorial_habits PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/layers")
  # It is wrong on purpose, and the layer is to say so before a sanitizer does.
  target_compile_options(tutorial_habits PRIVATE -fno-sanitize=all)
  target_link_options(tutorial_habits PRIVATE -fno-sanitize=all)

  add_test(NAME strict_layer_has_teeth
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/habits/check_habits.sh" $<TARGET_FILE:tutorial_habits>
                   $<TARGET_FILE:strict_layer>)
  set_tests_properties(strict_layer_has_teeth PROPERTIES LABELS layers SKIP_RETURN_CODE 77 TIMEOUT 300)
endif()
