if(NOT TARGET svmcheck_checker_layer)
  svmcheck_folder(check SUBFOLDERS elsewhere USES svmcheck_verdict svmcheck_checker_protocol)
  return()
endif()
svmcheck_folder(check SUBFOLDERS linux
  USES svmcheck_verdict svmcheck_checker_protocol
  PRIVATE_USES svmcheck_run Boost::headers)

# The assembler takes the layer in as it is, which costs no time. A source can depend only on a file of a known name.
set(layer "${CMAKE_CURRENT_BINARY_DIR}/layer.so")
add_custom_command(
  OUTPUT "${layer}"
  COMMAND "${CMAKE_COMMAND}" -E copy "$<TARGET_FILE:svmcheck_checker_layer>" "${layer}"
  DEPENDS svmcheck_checker_layer
  VERBATIM)
set_source_files_properties(linux/layer_image.cpp PROPERTIES
  OBJECT_DEPENDS "${layer}" COMPILE_DEFINITIONS "SVMCHECK_LAYER_FILE=\"${layer}\"" SKIP_UNITY_BUILD_INCLUSION ON)
