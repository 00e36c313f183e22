svmcheck_folder(verdict USES svmcheck_results PRIVATE_USES svmcheck_measure_model)
svmcheck_embed(svmcheck_verdict svmcheck::released cases-0.1.0.txt)
