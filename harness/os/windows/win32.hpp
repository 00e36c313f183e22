// The Windows API in svmcheck's terms: UTF-8 text, owned handles, and errors in words.
#pragma once

#include <windows.h>

#include <memory>
#include <string>
#include <string_view>

namespace svmcheck::os {

struct HandleCloser {
  void operator()(HANDLE handle) const {
    if (handle != INVALID_HANDLE_VALUE) CloseHandle(handle);
  }
};
using Handle = std::unique_ptr<void, HandleCloser>;

// What is not valid becomes U+FFFD.
std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

// The system's sentence for it, without the full stop.
std::string error_text(DWORD error);

// Of the executable, when null.
std::string module_path(HMODULE module);
// A function that not every Windows has; null when this one lacks it.
void* system_function(const wchar_t* library, const char* name);
// A text value, or the first of a list of them; empty when there is none.
std::string registry_text(HKEY key, const wchar_t* subkey, const wchar_t* name);

}  // namespace svmcheck::os
