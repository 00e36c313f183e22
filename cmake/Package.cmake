# `cmake --install`, and a .tar.gz and a .deb from CPack.
include(GNUInstallDirs)
install(TARGETS svmcheck)
configure_file(docs/svmcheck.1.in svmcheck.1 @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/svmcheck.1" DESTINATION "${CMAKE_INSTALL_MANDIR}/man1")
install(FILES LICENSE README.md TYPE DOC)
install(FILES LICENSE TYPE DOC RENAME copyright)
install(DIRECTORY docs examples TYPE DOC PATTERN "*.in" EXCLUDE)
install(DIRECTORY baselines DESTINATION "${CMAKE_INSTALL_DATADIR}/svmcheck")
# These libraries are linked in, so their notices travel with the executable.
foreach(library libgtest-dev libfmt-dev libpugixml-dev nlohmann-json3-dev)
  install(FILES "/usr/share/doc/${library}/copyright" DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences" RENAME ${library}
          OPTIONAL)
endforeach()

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_FILE_NAME "svmcheck-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_PACKAGE_CONTACT "The svmcheck authors")
set(CPACK_PACKAGE_DESCRIPTION
    "Runs conformance cases on every OpenCL device, writes a pass matrix, and\ngates driver upgrades against a baseline.")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The loader is opened at run time, so no tool would find it; libc's version is that of the building machine.
execute_process(COMMAND getconf GNU_LIBC_VERSION OUTPUT_VARIABLE libc ERROR_QUIET)
string(REGEX MATCH "[0-9]+\\.[0-9]+" libc "${libc}")
set(CPACK_DEBIAN_PACKAGE_DEPENDS "libc6 (>= ${libc}), ocl-icd-libopencl1 | libopencl1")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "opencl-icd, cmake")
set(CPACK_SOURCE_GENERATOR "")
include(CPack)
