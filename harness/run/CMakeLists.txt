svmcheck_folder(run
  USES svmcheck_protocol svmcheck_verdict)
