# The header is reached through a link, as with svmcheck_folder, so that its users cannot include the layer's others.
set(root "${PROJECT_BINARY_DIR}/include/checker_protocol")
file(MAKE_DIRECTORY "${root}/checker")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/checker/protocol" SYMBOLIC)
add_library(svmcheck_checker_protocol INTERFACE)
target_include_directories(svmcheck_checker_protocol INTERFACE "${root}")
