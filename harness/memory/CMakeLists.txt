svmcheck_folder(memory
  USES svmcheck_cl)
set_target_properties(svmcheck_memory PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
