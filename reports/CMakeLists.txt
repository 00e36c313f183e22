svmcheck_folder(reports
  USES svmcheck_verdict svmcheck_measure_model svmcheck_check
  PRIVATE_USES svmcheck_memory svmcheck_pugixml Boost::headers)
add_subdirectory(costs)
target_link_libraries(svmcheck_reports PRIVATE svmcheck_costs_style)

file(GLOB page_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}"
     html/page.html html/styles/*.css html/scripts/*.js check/page.html check/page.css)
svmcheck_embed(svmcheck_reports svmcheck::html ${page_files})
