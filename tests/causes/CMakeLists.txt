# Writes harness/results/causes/points.cpp; docs/causes.md says how.
add_executable(fit_points EXCLUDE_FROM_ALL choices.cpp fit_points.cpp regression.cpp trials.cpp)
target_link_libraries(fit_points PRIVATE svmcheck_results)
target_compile_options(fit_points PRIVATE -O3)
target_include_directories(fit_points PRIVATE "${PROJECT_SOURCE_DIR}")
