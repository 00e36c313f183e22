# Each folder here tests one part of svmcheck. Tests that need a driver take it from SVMCHECK_TEST_ICD, a folder of
# .icd files, and are skipped without it.
file(GLOB folders CONFIGURE_DEPENDS */CMakeLists.txt)
if(NOT SVMCHECK_ON_LINUX)
  list(FILTER folders INCLUDE REGEX "/(explore|measure|os|unit|windows)/CMakeLists.txt$")
endif()
foreach(folder IN LISTS folders)
  get_filename_component(folder "${folder}" DIRECTORY)
  add_subdirectory("${folder}")
endforeach()
