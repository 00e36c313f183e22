# The targets of Dependencies.cmake, built from the folder SVMCHECK_SOURCES, which scripts/get-sources fills.
if(NOT EXISTS "${SVMCHECK_SOURCES}/pugixml/pugixml.cpp")
  message(FATAL_ERROR "SVMCHECK_SOURCES is ${SVMCHECK_SOURCES}, which has no sources. scripts/get-sources gathers them.")
endif()

foreach(headers Boost::headers nlohmann_json::nlohmann_json svmcheck_fmt)
  add_library(${headers} INTERFACE IMPORTED)
  target_include_directories(${headers} INTERFACE "${SVMCHECK_SOURCES}/include")
endforeach()
# Boost 1.74 uses std::unary_function, which libc++ has dropped.
target_compile_definitions(Boost::headers INTERFACE BOOST_NO_CXX98_FUNCTION_BASE)
set(SVMCHECK_OPENCL_INCLUDE_DIR "${SVMCHECK_SOURCES}/include")

# svmcheck_library(NAME FOLDER SOURCES...) has FOLDER on its users' include path. Its warnings are not svmcheck's.
function(svmcheck_library name folder)
  add_library(${name} STATIC EXCLUDE_FROM_ALL ${ARGN})
  target_include_directories(${name} SYSTEM PUBLIC "${SVMCHECK_SOURCES}/${folder}")
  target_compile_options(${name} PRIVATE -w PUBLIC "-ffile-prefix-map=${SVMCHECK_SOURCES}/=")
endfunction()

set(googletest "${SVMCHECK_SOURCES}/googletest")
svmcheck_library(svmcheck_gtest googletest/include "${googletest}/src/gtest-all.cc")
target_include_directories(svmcheck_gtest PRIVATE "${googletest}")
target_link_libraries(svmcheck_gtest PUBLIC Threads::Threads)
add_library(GTest::gtest ALIAS svmcheck_gtest)
svmcheck_library(svmcheck_gtest_main googletest/include "${googletest}/src/gtest_main.cc")
target_link_libraries(svmcheck_gtest_main PUBLIC svmcheck_gtest)
add_library(GTest::gtest_main ALIAS svmcheck_gtest_main)

svmcheck_library(svmcheck_pugixml pugixml "${SVMCHECK_SOURCES}/pugixml/pugixml.cpp")

file(GLOB sources "${SVMCHECK_SOURCES}/program_options/*.cpp")
svmcheck_library(svmcheck_program_options include ${sources})
target_link_libraries(svmcheck_program_options PUBLIC Boost::headers)
add_library(Boost::program_options ALIAS svmcheck_program_options)
