# Objects and not an archive: nothing refers to a scenario, it registers itself.
svmcheck_folder(suites OBJECT PRIVATE_USES svmcheck_testing svmcheck_explore)
