# Objects and not an archive: nothing refers to a scenario, it registers itself.
svmcheck_folder(suites OBJECT PRIVATE_USES svmcheck_testing svmcheck_explore)

set(descriptions "${CMAKE_CURRENT_BINARY_DIR}/descriptions.txt")
get_target_property(sources svmcheck_suites SOURCES)
add_custom_command(
  OUTPUT "${descriptions}"
  COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${descriptions}" -P "${PROJECT_SOURCE_DIR}/cmake/Describe.cmake"
  DEPENDS ${sources} suites.txt "${PROJECT_SOURCE_DIR}/cmake/Describe.cmake"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  VERBATIM)
svmcheck_embed(svmcheck_suites svmcheck::suite_texts "${descriptions}" uses.txt quick.txt)
