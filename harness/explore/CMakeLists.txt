svmcheck_folder(explore
  USES svmcheck_memory svmcheck_results PRIVATE_USES svmcheck_testing svmcheck_repro)
# The reference is C, so that reproducers hold the very code that judged the driver. It runs over many megabytes.
target_sources(svmcheck_explore PRIVATE c/reference.c)
set_source_files_properties(c/reference.c PROPERTIES COMPILE_OPTIONS -O3 SKIP_UNITY_BUILD_INCLUSION ON)
svmcheck_embed(svmcheck_explore svmcheck::explore c/reference.c c/support.c)
