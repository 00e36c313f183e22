# How every svmcheck target is compiled and linked.
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# The time of a run is the driver's. Hot loops ask for more where they stand; the rest builds twice as fast this way.
string(REPLACE "-O3" "-O1" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

option(SVMCHECK_WERROR "Treat warnings as errors" OFF)
option(SVMCHECK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(SVMCHECK_PRECOMPILE "Precompile the libraries' headers, which shortens a build from nothing" OFF)
option(CMAKE_UNITY_BUILD "Compile each target's sources in batches" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 16 CACHE STRING "Sources per batch")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers $<$<BOOL:${SVMCHECK_WERROR}>:-Werror>)
add_compile_options("-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")
if(SVMCHECK_SANITIZE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

# Without it, a 32-bit process cannot look at a file whose size or inode number needs more.
if(CMAKE_SIZEOF_VOID_P EQUAL 4)
  add_compile_definitions(_FILE_OFFSET_BITS=64)
endif()

add_library(svmcheck_static_runtime INTERFACE)
if(WIN32)
  add_compile_definitions(_WIN32_WINNT=0x0A00 NOMINMAX WIN32_LEAN_AND_MEAN)
  # A unity batch has more sections than a plain object file can hold.
  add_compile_options(-Wa,-mbig-obj)
  # A driver's compiler runs on the caller's stack, and gets as much as on Linux.
  add_link_options(-static LINKER:--stack,8388608)
elseif(NOT APPLE)
  # Intel's driver needs a newer libstdc++ than many systems have, and does not load beside the system's.
  target_link_options(svmcheck_static_runtime INTERFACE -static-libstdc++ $<$<NOT:$<BOOL:${ANDROID}>>:-static-libgcc>)
  # The sanitizers' own archives must stay visible, or libc allocates past them.
  if(SVMCHECK_SANITIZE)
    target_link_options(svmcheck_static_runtime INTERFACE LINKER:--exclude-libs,libstdc++.a)
  else()
    target_link_options(svmcheck_static_runtime INTERFACE LINKER:--exclude-libs,ALL)
  endif()
endif()

# The layers, `svmcheck check` and the tests in shell and Python are for Linux; Android has a name of its own here.
string(COMPARE EQUAL "${CMAKE_SYSTEM_NAME}" Linux SVMCHECK_ON_LINUX)

# svmcheck_folder(NAME [OBJECT] [WITHOUT SUBFOLDER | SUBFOLDERS ...] USES ... PRIVATE_USES ...) makes the sources below the
# current folder the library svmcheck_NAME. Its headers are reached through a link that only its users have on their
# include path, so that including from a folder that is not named in USES fails to compile.
function(svmcheck_folder name)
  cmake_parse_arguments(ARG "OBJECT" "WITHOUT" "SUBFOLDERS;USES;PRIVATE_USES" ${ARGN})
  if(ARG_SUBFOLDERS)
    list(TRANSFORM ARG_SUBFOLDERS APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS *.cpp ${ARG_SUBFOLDERS})
  else()
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  endif()
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  if(ARG_WITHOUT)
    list(FILTER sources EXCLUDE REGEX "/${ARG_WITHOUT}/[^/]*$")
  endif()
  set(type STATIC)
  if(ARG_OBJECT)
    set(type OBJECT)
  endif()
  add_library(svmcheck_${name} ${type} ${sources})
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  set(root "${PROJECT_BINARY_DIR}/include/${name}")
  get_filename_component(parent "${root}/${folder}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${folder}" SYMBOLIC)
  target_include_directories(svmcheck_${name} PUBLIC "${root}")
  # The executable holds no path of the checkout.
  target_compile_options(svmcheck_${name} PUBLIC "-ffile-prefix-map=${root}/=")
  target_link_libraries(svmcheck_${name} PUBLIC ${ARG_USES} PRIVATE ${ARG_PRIVATE_USES})
  if(SVMCHECK_PRECOMPILE)
    target_link_libraries(svmcheck_${name} PRIVATE svmcheck_fmt nlohmann_json::nlohmann_json)
    target_precompile_headers(svmcheck_${name} REUSE_FROM svmcheck_precompiled)
    cmake_language(EVAL CODE "cmake_language(DEFER CALL svmcheck_skip_precompiled svmcheck_${name})")
  endif()
endfunction()

# The precompiled headers do not fit a source with options of its own.
function(svmcheck_skip_precompiled target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    get_source_file_property(options "${source}" COMPILE_OPTIONS)
    if(options)
      set_source_files_properties("${source}" PROPERTIES SKIP_PRECOMPILE_HEADERS ON)
    endif()
  endforeach()
endfunction()

# svmcheck_embed(TARGET NAMESPACE FILES...) gives TARGET the function `std::string_view NAMESPACE::embedded(name)`.
function(svmcheck_embed target namespace)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded.cpp")
  string(REPLACE ";" "," files "${ARGN}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND "${CMAKE_COMMAND}" "-DOUTPUT=${output}" "-DNAMESPACE=${namespace}" "-DFILES=${files}" -P
            "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    DEPENDS ${ARGN} "${PROJECT_SOURCE_DIR}/cmake/Embed.cmake"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
    VERBATIM)
  target_sources(${target} PRIVATE "${output}")
  set_source_files_properties("${output}" PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
