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
