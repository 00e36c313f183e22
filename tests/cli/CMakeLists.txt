# The first python3 on the path may be a private one, which does not see the system's packages.
find_program(SVMCHECK_PATH_PYTHON python3)
set(python "")
foreach(candidate "${SVMCHECK_PATH_PYTHON}" /usr/bin/python3)
  execute_process(COMMAND "${candidate}" -c "import jsonschema" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(status EQUAL 0)
    set(python "${candidate}")
  endif()
endforeach()

add_library(deaf_loader MODULE deaf_loader.cpp)
target_link_libraries(deaf_loader PRIVATE svmcheck_static_runtime ${CMAKE_DL_LIBS})

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  string(REGEX REPLACE ".*/test_(.*)\\.py" "cli_\\1" name "${script}")
  if(python)
    add_test(NAME ${name}
             COMMAND "${CMAKE_COMMAND}" -E env "SVMCHECK=$<TARGET_FILE:svmcheck>"
                     "SVMCHECK_CTEST=${CMAKE_CTEST_COMMAND}" "SVMCHECK_LAYER=$<TARGET_FILE:misbehaving_layer>"
                     "SVMCHECK_FAULTY_LAYER=$<TARGET_FILE:faulty_layer>"
                     "SVMCHECK_STRICT_LAYER=$<TARGET_FILE:strict_layer>"
                     "SVMCHECK_DEAF_LOADER=$<TARGET_FILE:deaf_loader>" "${python}" -B "${script}")
  else()
    add_test(NAME ${name} COMMAND sh -c "echo 'This test needs python3 with jsonschema.'; exit 77")
  endif()
  set_tests_properties(${name} PROPERTIES LABELS cli SKIP_RETURN_CODE 77 TIMEOUT 600)
endforeach()
