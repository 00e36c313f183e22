svmcheck_folder(testing
  USES svmcheck_memory svmcheck_results svmcheck_kernels GTest::gtest)
# Patterns and comparisons run over hundreds of megabytes.
set_source_files_properties(patterns.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_UNITY_BUILD_INCLUSION ON)
