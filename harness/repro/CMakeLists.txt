svmcheck_folder(repro USES svmcheck_results svmcheck_cl PRIVATE_USES Boost::headers)
svmcheck_embed(svmcheck_repro svmcheck::repro c/support.c)
