svmcheck_folder(cl
  USES svmcheck_opencl_headers svmcheck_fmt Threads::Threads ${CMAKE_DL_LIBS})
