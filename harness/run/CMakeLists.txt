svmcheck_folder(run
  USES svmcheck_results)
