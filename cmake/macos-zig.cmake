# Cross-builds for macOS on Apple silicon with the zig on the PATH, which brings the system's headers; see
# docs/platforms.md.
set(CMAKE_SYSTEM_NAME Darwin)
set(CMAKE_SYSTEM_PROCESSOR arm64)
find_program(SVMCHECK_ZIG zig REQUIRED)
set(CMAKE_C_COMPILER "${SVMCHECK_ZIG}" cc -target aarch64-macos.13.0)
set(CMAKE_CXX_COMPILER "${SVMCHECK_ZIG}" c++ -target aarch64-macos.13.0)
foreach(language C CXX)
  set(CMAKE_${language}_ARCHIVE_CREATE "\"${SVMCHECK_ZIG}\" ar --format=darwin qcs <TARGET> <OBJECTS>")
  set(CMAKE_${language}_ARCHIVE_FINISH "")
  # zig adds these unless it is told not to.
  set(CMAKE_${language}_FLAGS_INIT "-g0 -fno-sanitize=undefined")
endforeach()
# The host's strip cannot read the executable, and no library is installed whose name would need changing.
set(CMAKE_EXE_LINKER_FLAGS_RELEASE_INIT -s)
set(CMAKE_STRIP "" CACHE FILEPATH "")
set(CMAKE_INSTALL_NAME_TOOL false CACHE FILEPATH "")
get_filename_component(zig_folder "${SVMCHECK_ZIG}" DIRECTORY)
set(SVMCHECK_RUNTIME_LICENCE "${zig_folder}/../lib/zig/libcxx/LICENSE.TXT")
