svmcheck_folder(results
  USES svmcheck_fmt nlohmann_json::nlohmann_json)
target_compile_definitions(svmcheck_results PRIVATE SVMCHECK_VERSION="${PROJECT_VERSION}")
