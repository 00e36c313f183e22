svmcheck_layer(strict_layer strict.cpp ../lesser/claims.cpp ../lesser/limits.cpp ../lesser/versions.cpp)
target_link_libraries(strict_layer PRIVATE svmcheck_checker)
