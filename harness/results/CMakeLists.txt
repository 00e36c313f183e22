svmcheck_folder(results
  USES svmcheck_os nlohmann_json::nlohmann_json)
target_compile_definitions(svmcheck_results PRIVATE SVMCHECK_VERSION="${PROJECT_VERSION}")
# Results of many devices are a hundred megabytes.
set_source_files_properties(document.cpp result_json.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O2>
                                                                    SKIP_UNITY_BUILD_INCLUSION ON)
