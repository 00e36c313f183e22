# A driver with one bug, chosen by FAULTY_BUG. bugs/ holds the catalogue; emulation/ what makes its entries show on a
# driver that shares all memory with the host.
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
  bugs/launches.cpp
  bugs/maps.cpp
  bugs/ordering.cpp
  bugs/queries.cpp
  bugs/svm.cpp
  bugs/transfers.cpp)

# It asks the built layer, so the catalogue is compiled once and the list cannot differ from it.
add_executable(list_faulty_bugs list_faulty_bugs.cpp)
add_dependencies(list_faulty_bugs faulty_layer)
target_compile_definitions(list_faulty_bugs PRIVATE FAULTY_LAYER_PATH="$<TARGET_FILE:faulty_layer>")
target_link_libraries(list_faulty_bugs PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(list_faulty_bugs PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/layers")

# It needs a driver that has every memory kind, named by SVMCHECK_TEST_FULL_ICD.
add_test(NAME score COMMAND "${PROJECT_SOURCE_DIR}/scripts/score-bugs" "${PROJECT_BINARY_DIR}")
set_tests_properties(score PROPERTIES LABELS score SKIP_RETURN_CODE 77 TIMEOUT 1800 PROCESSORS 2)
