// The places that Khronos's loader reads, in its order.
#include "harness/os/opencl_places.hpp"

#include <array>
#include <set>

#include "harness/os/windows/adapters.hpp"
#include "harness/os/windows/win32.hpp"
#include "harness/text/text.hpp"

namespace svmcheck::os {
namespace {

// Microsoft's OpenCL on Direct3D 12, from its store.
std::vector<std::string> drivers_in_compatibility_pack() {
  const auto find = reinterpret_cast<LONG(WINAPI*)(const wchar_t*, UINT32*, wchar_t**, UINT32*, wchar_t*)>(
      system_function(L"kernel32.dll", "GetPackagesByPackageFamily"));
  const auto locate = reinterpret_cast<LONG(WINAPI*)(const wchar_t*, UINT32*, wchar_t*)>(
      system_function(L"kernel32.dll", "GetPackagePathByFullName"));
  std::array<wchar_t*, 16> packages{};
  std::array<wchar_t, 4096> names{};
  std::array<wchar_t, 4096> folder{};
  UINT32 count = packages.size();
  UINT32 names_size = names.size();
  UINT32 folder_size = folder.size();
  if (find == nullptr || locate == nullptr ||
      find(L"Microsoft.D3DMappingLayers_8wekyb3d8bbwe", &count, packages.data(), &names_size, names.data()) != 0 ||
      count == 0 || locate(packages[0], &folder_size, folder.data()) != 0)
    return {};
#if defined(__aarch64__)
  const std::string architecture = "arm64";
#else
  const std::string architecture = sizeof(void*) == 8 ? "x64" : "x86";
#endif
  return {narrow(folder.data()) + "\\" + architecture + "\\OpenCLOn12.dll"};
}

// A value's name is the library. Any content but the number 0 turns it off.
std::vector<std::string> drivers_in_vendors_key() {
  HKEY key = nullptr;
  if (RegOpenKeyExW(HKEY_LOCAL_MACHINE, L"SOFTWARE\\Khronos\\OpenCL\\Vendors", 0, KEY_READ, &key) != ERROR_SUCCESS)
    return {};
  std::vector<std::string> drivers;
  std::wstring name(16384, L'\0');
  for (DWORD index = 0;; ++index) {
    DWORD name_size = name.size();
    DWORD type = 0;
    DWORD value = 0;
    DWORD size = sizeof value;
    const LSTATUS status =
        RegEnumValueW(key, index, name.data(), &name_size, nullptr, &type, reinterpret_cast<BYTE*>(&value), &size);
    if (status != ERROR_SUCCESS && status != ERROR_MORE_DATA) break;
    if (status == ERROR_SUCCESS && type == REG_DWORD && value == 0 && name_size > 0)
      drivers.push_back(narrow(name.c_str()));
  }
  RegCloseKey(key);
  return drivers;
}

}  // namespace

std::string opencl_loader() { return "OpenCL.dll"; }

std::string vendors_folder() { return ""; }

std::vector<std::string> registered_drivers() {
  std::vector<std::string> drivers;
  std::set<std::string> seen;
  for (const std::vector<std::string>& some : {drivers_in_graphics_kernel(), drivers_in_device_tree(),
                                               drivers_in_compatibility_pack(), drivers_in_vendors_key()}) {
    for (const std::string& driver : some) {
      if (seen.insert(lower_case(driver)).second) drivers.push_back(driver);
    }
  }
  return drivers;
}

std::vector<std::string> usual_opencl_libraries() { return {opencl_loader()}; }

std::string_view library_list_separator() { return ";"; }

bool is_library_path(std::string_view name) { return name.find_first_of("/\\") != std::string_view::npos; }

std::map<std::string, std::string> loader_settings(const std::string& library, const std::string& /*vendors*/) {
  return {{"OCL_ICD_FILENAMES", library}};
}

}  // namespace svmcheck::os
