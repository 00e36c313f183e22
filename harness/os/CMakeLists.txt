# A source in this folder is for every system, and one in a subfolder for the systems that name it here.
if(WIN32)
  set(subfolders windows)
elseif(APPLE)
  set(subfolders posix macos)
elseif(ANDROID)
  set(subfolders posix linux android)
else()
  set(subfolders posix linux gnu)
endif()
svmcheck_folder(os SUBFOLDERS ${subfolders} USES svmcheck_text PRIVATE_USES ${CMAKE_DL_LIBS})

if(WIN32)
  enable_language(RC)
  # Nothing refers to a resource, so it would not be taken from an archive.
  add_library(svmcheck_manifest OBJECT windows/manifest.rc)
  target_link_libraries(svmcheck_os INTERFACE $<TARGET_OBJECTS:svmcheck_manifest>)
  add_dependencies(svmcheck_os svmcheck_manifest)
endif()
