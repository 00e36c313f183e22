# A driver with one bug, chosen by FAULTY_BUG. bugs/ holds the catalogue; emulation/ what makes its entries show on a
# driver that shares all memory with the host; history/ a model of a GPU runtime, for the bugs that need one.
svmcheck_layer(faulty_layer
  catalogue.cpp
  emulation/allocations.cpp
  emulation/buffers.cpp
  emulation/kernels.cpp
  emulation/mappings.cpp
  emulation/scheduling.cpp
  bugs/atomics.cpp
  bugs/buffer_objects.cpp
  bugs/error_codes.cpp
  bugs/exec_info.cpp
  bugs/extensions.cpp
  bugs/images.cpp
  bugs/launches.cpp
  bugs/maps.cpp
  bugs/ordering.cpp
  bugs/queries.cpp
  bugs/svm.cpp
  bugs/transfers.cpp)
target_sources(faulty_layer PRIVATE
  history/harm.cpp history/mechanisms.cpp history/model.cpp history/steps.cpp history/turn.cpp bugs/controls.cpp)
set(history_sets open held_out held_out_2 held_out_3 held_out_4 held_out_5 held_out_6 held_out_7 held_out_8
  held_out_9 held_out_10 held_out_11 held_out_12)
foreach(set IN LISTS history_sets)
  foreach(mechanism caches deferred dirty lifetimes neighbours residency staging)
    target_sources(faulty_layer PRIVATE bugs/${mechanism}_${set}.cpp)
  endforeach()
endforeach()

# It asks the built layer, so the catalogue is compiled once and the list cannot differ from it.
add_executable(list_faulty_bugs list_faulty_bugs.cpp)
add_dependencies(list_faulty_bugs faulty_layer)
target_compile_definitions(list_faulty_bugs PRIVATE FAULTY_LAYER_PATH="$<TARGET_FILE:faulty_layer>")
target_link_libraries(list_faulty_bugs PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(list_faulty_bugs PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/layers")

# It needs a driver that has every memory kind, named by SVMCHECK_TEST_FULL_ICD.
add_test(NAME score COMMAND "${PROJECT_SOURCE_DIR}/scripts/score-bugs" "${PROJECT_BINARY_DIR}")
set_tests_properties(score PROPERTIES LABELS score SKIP_RETURN_CODE 77 TIMEOUT 1800 PROCESSORS 2)

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  list(TRANSFORM history_sets REPLACE ".+" "witnesses/\\0.cpp" OUTPUT_VARIABLE witness_sources)
  add_executable(witnesses witnesses/bench.cpp ${witness_sources} witnesses/main.cpp)
  add_dependencies(witnesses list_faulty_bugs)
  target_include_directories(witnesses PRIVATE "${PROJECT_SOURCE_DIR}")
  target_link_libraries(witnesses PRIVATE svmcheck_opencl_headers svmcheck_static_runtime OpenCL::OpenCL)
  set_target_properties(witnesses PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/layers")

  add_test(NAME bugs_have_witnesses
           COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/witnesses/check_witnesses.sh" "${PROJECT_BINARY_DIR}/tests/layers"
                   ${history_sets})
  set_tests_properties(bugs_have_witnesses PROPERTIES LABELS layers SKIP_RETURN_CODE 77 TIMEOUT 600 PROCESSORS 2)
endif()
