// GCC 12's std::filesystem::path writes its name in UTF-8, but reads one through mbrtowc, which in Windows' C library
// takes each byte for a letter. The linker puts this in its place.
#include <cstring>
#include <cwchar>

#include "harness/os/windows/win32.hpp"

// A character that takes two wide ones is given in two calls, for its first three bytes and for its last.
extern "C" std::size_t __wrap_mbrtowc(wchar_t* out, const char* bytes, std::size_t size, std::mbstate_t* state) {
  if (bytes == nullptr) return 0;
  if (size == 0) return static_cast<std::size_t>(-2);
  wchar_t units[2] = {};
  int used = 1;
  if (state != nullptr) std::memcpy(&units[0], state, sizeof(wchar_t));
  if (units[0] == 0) {
    const auto first = static_cast<unsigned char>(bytes[0]);
    used = first < 0xc0 ? 1 : first < 0xe0 ? 2 : first < 0xf0 ? 3 : 4;
    if (static_cast<std::size_t>(used) > size ||
        MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, bytes, used, units, 2) == 0) {
      units[0] = 0xfffd;
      units[1] = 0;
      used = 1;
    }
  }
  if (state != nullptr) std::memcpy(state, &units[1], sizeof(wchar_t));
  if (out != nullptr) *out = units[0];
  return units[0] == 0 ? 0 : used - (state != nullptr && units[1] != 0 ? 1 : 0);
}
