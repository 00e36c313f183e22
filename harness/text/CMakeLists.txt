svmcheck_folder(text USES svmcheck_fmt PRIVATE_USES Boost::headers)
