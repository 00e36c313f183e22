# Stand-ins for libraries that are the OpenCL API itself. tests/cli/test_direct.py uses them.
foreach(name api_3_0 api_1_2)
  add_library(${name} SHARED api_library.cpp)
  target_link_libraries(${name} PRIVATE svmcheck_opencl_headers ${CMAKE_DL_LIBS})
  target_compile_options(${name} PRIVATE -fno-sanitize=all)
  target_link_options(${name} PRIVATE -fno-sanitize=all LINKER:-soname,libOpenCL.so.1)
  # As on a phone, the name inside is the loader's.
  set_target_properties(${name} PROPERTIES NO_SONAME ON LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/tests/layers")
endforeach()
target_compile_definitions(api_1_2 PRIVATE ONLY_1_2)
