svmcheck_folder(memory
  USES svmcheck_cl)
set_target_properties(svmcheck_memory PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
# A test links a longer list in its place.
set_source_files_properties(kind_list.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
