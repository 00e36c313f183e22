svmcheck_folder(protocol USES svmcheck_results)
