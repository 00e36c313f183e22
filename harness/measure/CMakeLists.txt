# Objects and not an archive: nothing refers to a scenario, it registers itself.
svmcheck_folder(measure OBJECT WITHOUT model PRIVATE_USES svmcheck_testing svmcheck_measure_model)
add_subdirectory(model)
