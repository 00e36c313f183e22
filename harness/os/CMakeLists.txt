svmcheck_folder(os USES svmcheck_text PRIVATE_USES ${CMAKE_DL_LIBS})
