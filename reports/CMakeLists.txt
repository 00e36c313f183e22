svmcheck_folder(reports
  USES svmcheck_results
  PRIVATE_USES svmcheck_pugixml)
