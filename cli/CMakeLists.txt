svmcheck_folder(cli
  USES svmcheck_verdict
  PRIVATE_USES svmcheck_run svmcheck_check svmcheck_explore svmcheck_repro svmcheck_reports Boost::program_options)

add_executable(svmcheck main.cpp)
target_link_libraries(svmcheck PRIVATE svmcheck_cli svmcheck_worker svmcheck_suites svmcheck_static_runtime)
target_link_libraries(svmcheck PRIVATE svmcheck_measure)
set_target_properties(svmcheck PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}" UNITY_BUILD OFF)
