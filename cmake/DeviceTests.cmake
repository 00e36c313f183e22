# One CTest test for each device and suite. The build touches no device: they are listed when ctest starts.
set(SVMCHECK_BASELINE "" CACHE FILEPATH "Known failures for the device tests; SVMCHECK_BASELINE in the environment wins")

set(arguments "")
if(SVMCHECK_BASELINE)
  set(arguments "--baseline [==[${SVMCHECK_BASELINE}]==]")
endif()
file(GENERATE OUTPUT "${PROJECT_BINARY_DIR}/device-tests.cmake" CONTENT "
execute_process(COMMAND [==[$<TARGET_FILE:svmcheck>]==] ctest [==[${PROJECT_BINARY_DIR}/devices]==] ${arguments}
                RESULT_VARIABLE status OUTPUT_QUIET)
if(NOT status EQUAL 0)
  message(FATAL_ERROR \"svmcheck could not write its device tests (\${status}). Is it built?\")
endif()
include([==[${PROJECT_BINARY_DIR}/devices/CTestTestfile.cmake]==])
")
set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${PROJECT_BINARY_DIR}/device-tests.cmake")
# ctest shows nothing of a test that passes, so the report's place is printed after its summary.
file(WRITE "${PROJECT_BINARY_DIR}/CTestCustom.cmake"
     "set(CTEST_CUSTOM_POST_TEST [==[\"${CMAKE_COMMAND}\" -E cat devices/svmcheck-last-words.txt]==])\n")
