#include "harness/os/windows/win32.hpp"

#include <fmt/format.h>

#include <array>

namespace svmcheck::os {
namespace {

constexpr std::size_t longest_path = 32768;

}  // namespace

std::wstring wide(std::string_view text) {
  std::wstring converted(text.size(), L'\0');
  converted.resize(MultiByteToWideChar(CP_UTF8, 0, text.data(), text.size(), converted.data(), converted.size()));
  return converted;
}

std::string narrow(std::wstring_view text) {
  std::string converted(text.size() * 3, '\0');
  converted.resize(
      WideCharToMultiByte(CP_UTF8, 0, text.data(), text.size(), converted.data(), converted.size(), nullptr, nullptr));
  return converted;
}

std::string error_text(DWORD error) {
  std::array<wchar_t, 512> buffer{};
  FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS | FORMAT_MESSAGE_MAX_WIDTH_MASK, nullptr,
                 error, 0, buffer.data(), buffer.size(), nullptr);
  std::string text = narrow(buffer.data());
  text.erase(text.find_last_not_of(". \r\n") + 1);
  return fmt::format("{}{}(error {})", text, text.empty() ? "" : " ", error);
}

std::string module_path(HMODULE module) {
  std::wstring path(longest_path, L'\0');
  path.resize(GetModuleFileNameW(module, path.data(), path.size()));
  return narrow(path);
}

void* system_function(const wchar_t* library, const char* name) {
  const HMODULE module = LoadLibraryExW(library, nullptr, LOAD_LIBRARY_SEARCH_SYSTEM32);
  return module != nullptr ? reinterpret_cast<void*>(GetProcAddress(module, name)) : nullptr;
}

std::string registry_text(HKEY key, const wchar_t* subkey, const wchar_t* name) {
  std::wstring text(longest_path, L'\0');
  DWORD size = text.size() * sizeof(wchar_t);
  const LSTATUS status =
      RegGetValueW(key, subkey, name, RRF_RT_REG_SZ | RRF_RT_REG_MULTI_SZ, nullptr, text.data(), &size);
  return status == ERROR_SUCCESS ? narrow(text.c_str()) : "";
}

}  // namespace svmcheck::os
