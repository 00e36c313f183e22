#include "harness/os/machine.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <io.h>

#include <array>
#include <bit>
#include <cstdlib>
#include <thread>

#include "harness/os/windows/win32.hpp"

// The C library's own parser. CommandLineToArgvW would load the whole shell and user interface into every worker.
extern "C" int __wgetmainargs(int* count, wchar_t*** arguments, wchar_t*** environment, int expand, int* mode);

namespace svmcheck::os {
namespace {

HANDLE handle_behind(std::FILE* stream) { return reinterpret_cast<HANDLE>(_get_osfhandle(_fileno(stream))); }

// The console outlives the program, and gets its code page back.
void use_utf8_on_console() {
  static const UINT earlier = GetConsoleOutputCP();
  if (SetConsoleOutputCP(CP_UTF8)) std::atexit([] { SetConsoleOutputCP(earlier); });
}

}  // namespace

// main()'s own are in a code page, and some C libraries have expanded their wildcards: --filter map.* must stay.
std::vector<std::string> begin_program(int /*count*/, char** /*arguments*/) {
  // A missing library is an error to report, and not a dialog.
  SetErrorMode(GetErrorMode() | SEM_FAILCRITICALERRORS | SEM_NOOPENFILEERRORBOX);
  for (std::FILE* stream : {stdin, stdout, stderr}) _setmode(_fileno(stream), _O_BINARY);
  if (is_terminal(stdout) || is_terminal(stderr)) use_utf8_on_console();
  int count = 0;
  int mode = 0;
  wchar_t** arguments = nullptr;
  wchar_t** variables = nullptr;
  __wgetmainargs(&count, &arguments, &variables, FALSE, &mode);
  std::vector<std::string> words;
  for (int i = 1; i < count; ++i) words.push_back(narrow(arguments[i]));
  return words;
}

std::map<std::string, std::string> describe_host() {
  std::array<wchar_t, 256> name{};
  DWORD size = name.size();
  GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size);
  OSVERSIONINFOW version{.dwOSVersionInfoSize = sizeof version};
  // GetVersionEx tells a program only of the versions that its manifest names.
  reinterpret_cast<LONG(WINAPI*)(OSVERSIONINFOW*)>(system_function(L"ntdll.dll", "RtlGetVersion"))(&version);
  // Results from Wine must not pass for results from Windows.
  const auto wine = reinterpret_cast<const char* (*)()>(system_function(L"ntdll.dll", "wine_get_version"));
  SYSTEM_INFO system{};
  GetNativeSystemInfo(&system);
  return {{"name", narrow(name.data())},
          {"os", wine != nullptr ? fmt::format("Windows (Wine {})", wine()) : "Windows"},
          {"kernel", fmt::format("{}.{}.{}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber)},
          {"architecture", system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_AMD64   ? "x86_64"
                           : system.wProcessorArchitecture == PROCESSOR_ARCHITECTURE_ARM64 ? "aarch64"
                                                                                           : "i686"},
          {"cores", std::to_string(std::thread::hardware_concurrency())}};
}

unsigned usable_cores() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  // A process that spans several groups of processors has no mask.
  return allowed != 0 ? std::popcount(allowed) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

// Only a console that takes escape sequences counts.
bool is_terminal(std::FILE* stream) {
  DWORD mode = 0;
  return GetConsoleMode(handle_behind(stream), &mode) &&
         SetConsoleMode(handle_behind(stream), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
}

std::string environment(const char* name) {
  std::wstring value(GetEnvironmentVariableW(wide(name).c_str(), nullptr, 0), L'\0');
  value.resize(GetEnvironmentVariableW(wide(name).c_str(), value.data(), value.size()));
  return narrow(value);
}

// This sets the C library's copy and the process's.
void set_environment(const char* name, const std::string& value) {
  _wputenv_s(wide(name).c_str(), wide(value).c_str());
}

}  // namespace svmcheck::os
