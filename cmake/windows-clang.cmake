# MinGW-w64's headers and libraries, with Clang and LLVM's tools in place of GCC and binutils. Without optimisation it
# builds several times as fast, which is what the short test needs.
include("${CMAKE_CURRENT_LIST_DIR}/windows-mingw.cmake")
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-libgcc-file-name OUTPUT_VARIABLE gcc COMMAND_ERROR_IS_FATAL ANY)
get_filename_component(gcc "${gcc}" DIRECTORY)

set(CMAKE_C_COMPILER clang)
set(CMAKE_CXX_COMPILER clang++)
set(CMAKE_C_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_CXX_COMPILER_TARGET x86_64-w64-mingw32)
set(CMAKE_AR llvm-ar CACHE STRING "")
set(CMAKE_RANLIB true CACHE STRING "")
# Of the two libstdc++ that Debian has, the one with threads. It keeps thread-local data in GCC's way.
set(CMAKE_CXX_FLAGS_INIT
    "-femulated-tls -stdlib++-isystem ${gcc}/include/c++ -stdlib++-isystem ${gcc}/include/c++/x86_64-w64-mingw32")
# Without this, Clang 14 initialises inline variables in reverse order.
string(APPEND CMAKE_CXX_FLAGS_INIT " -Xclang -fno-use-init-array")
# Clang emits type_info's comparison, which libstdc++.a has too.
foreach(type EXE SHARED MODULE)
  set(CMAKE_${type}_LINKER_FLAGS_INIT "-fuse-ld=lld -L${gcc} -pthread -Wl,--allow-multiple-definition")
endforeach()
