svmcheck_folder(cl
  USES svmcheck_opencl_headers svmcheck_os Threads::Threads)
