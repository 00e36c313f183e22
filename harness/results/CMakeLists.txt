svmcheck_folder(results
  USES svmcheck_os nlohmann_json::nlohmann_json)
target_compile_definitions(svmcheck_results PRIVATE SVMCHECK_VERSION="${PROJECT_VERSION}")
