# Objects and not an archive: nothing refers to a scenario, it registers itself.
svmcheck_folder(suites OBJECT PRIVATE_USES svmcheck_testing svmcheck_explore)
# The time of a case is spent in the driver and the harness; optimising its body would only double the build.
target_compile_options(svmcheck_suites PRIVATE -O0)
