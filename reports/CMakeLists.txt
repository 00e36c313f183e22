svmcheck_folder(reports
  USES svmcheck_results
  PRIVATE_USES svmcheck_pugixml)
add_subdirectory(costs)
target_link_libraries(svmcheck_reports PRIVATE svmcheck_costs_style)
