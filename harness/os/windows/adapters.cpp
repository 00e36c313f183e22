#include "harness/os/windows/adapters.hpp"

#include <array>
#include <cstddef>
#include <cwchar>

namespace svmcheck::os {
namespace {

constexpr const wchar_t* display_class = L"{4d36e968-e325-11ce-bfc1-08002be10318}";
constexpr const wchar_t* software_component_class = L"{5c4c3332-344d-483c-8739-259e934c9cc8}";
constexpr ULONG present_in_class = 0x300;  // CM_GETIDLIST_FILTER_PRESENT | CM_GETIDLIST_FILTER_CLASS

static_assert(offsetof(graphics::RegistryValue, text) == 544);

const wchar_t* driver_value() {
  BOOL on_wider_system = FALSE;
  IsWow64Process(GetCurrentProcess(), &on_wider_system);
  return on_wider_system ? L"OpenCLDriverNameWow" : L"OpenCLDriverName";
}

std::string driver_of_adapter(const graphics::Calls& calls, UINT adapter) {
  for (const ULONG type : {REG_SZ, REG_MULTI_SZ}) {
    graphics::RegistryValue value{.type = type};
    std::wcscpy(value.name, driver_value());
    graphics::Query query{.adapter = adapter, .data = &value, .size = sizeof value};
    if (calls.query(&query) >= 0 && value.status == 0) return narrow(value.text);
  }
  return "";
}

// Until the machine restarts, a new driver's library may not match the part of it in the kernel.
bool is_ready(const DeviceTreeCalls& calls, DEVINST device) {
  ULONG status = 0;
  ULONG problem = 0;
  return calls.status(&status, &problem, device, 0) == CR_SUCCESS && (status & DN_NEED_RESTART) == 0 &&
         ((status & DN_HAS_PROBLEM) == 0 || problem != CM_PROB_NEED_RESTART);
}

std::string driver_of_device(const DeviceTreeCalls& calls, DEVINST device) {
  HKEY key = nullptr;
  if (calls.open_key(device, KEY_QUERY_VALUE, 0, RegDisposition_OpenExisting, &key, CM_REGISTRY_SOFTWARE) != CR_SUCCESS)
    return "";
  std::string driver = registry_text(key, nullptr, driver_value());
  RegCloseKey(key);
  return driver;
}

bool is_software_component(const DeviceTreeCalls& calls, DEVINST device) {
  std::array<wchar_t, MAX_GUID_STRING_LEN + 1> name{};
  ULONG size = MAX_GUID_STRING_LEN * sizeof(wchar_t);
  return calls.property(device, CM_DRP_CLASSGUID, nullptr, name.data(), &size, 0) == CR_SUCCESS &&
         _wcsicmp(name.data(), software_component_class) == 0;
}

// Each name ends with a null, and an empty one ends the list.
std::wstring display_adapters(const DeviceTreeCalls& calls) {
  for (ULONG size = 0; calls.list_size(&size, display_class, present_in_class) == CR_SUCCESS;) {
    std::wstring names(size + 1, L'\0');
    const CONFIGRET status = calls.list(display_class, names.data(), size, present_in_class);
    if (status == CR_SUCCESS) return names;
    // Unless one has been plugged in meanwhile.
    if (status != CR_BUFFER_SMALL) break;
  }
  return {};
}

}  // namespace

graphics::Calls graphics::system_calls() {
  return {reinterpret_cast<decltype(Calls::list)>(system_function(L"gdi32.dll", "D3DKMTEnumAdapters2")),
          reinterpret_cast<decltype(Calls::query)>(system_function(L"gdi32.dll", "D3DKMTQueryAdapterInfo")),
          reinterpret_cast<decltype(Calls::close)>(system_function(L"gdi32.dll", "D3DKMTCloseAdapter"))};
}

DeviceTreeCalls device_tree_calls() {
#define SVMCHECK_FIND(name) reinterpret_cast<decltype(&name)>(system_function(L"cfgmgr32.dll", #name))
  return {SVMCHECK_FIND(CM_Get_Device_ID_List_SizeW),
          SVMCHECK_FIND(CM_Get_Device_ID_ListW),
          SVMCHECK_FIND(CM_Locate_DevNodeW),
          SVMCHECK_FIND(CM_Get_DevNode_Status),
          SVMCHECK_FIND(CM_Open_DevNode_Key),
          SVMCHECK_FIND(CM_Get_DevNode_Registry_PropertyW),
          SVMCHECK_FIND(CM_Get_Child),
          SVMCHECK_FIND(CM_Get_Sibling)};
#undef SVMCHECK_FIND
}

std::vector<std::string> drivers_in_graphics_kernel(const graphics::Calls& calls) {
  graphics::Adapters adapters{};
  if (!calls.list || !calls.query || !calls.close || calls.list(&adapters) < 0) return {};
  std::vector<graphics::Adapter> list(adapters.count);
  adapters.list = list.data();
  if (list.empty() || calls.list(&adapters) < 0) return {};
  list.resize(adapters.count);
  std::vector<std::string> drivers;
  for (const graphics::Adapter& adapter : list) {
    if (const std::string driver = driver_of_adapter(calls, adapter.handle); !driver.empty()) drivers.push_back(driver);
    calls.close(&adapter.handle);
  }
  return drivers;
}

std::vector<std::string> drivers_in_device_tree(const DeviceTreeCalls& calls) {
  std::vector<std::string> drivers;
  std::wstring names = display_adapters(calls);
  for (std::size_t at = 0; at < names.size() && names[at] != 0; at = names.find(L'\0', at) + 1) {
    DEVINST adapter = 0;
    if (calls.locate(&adapter, &names[at], CM_LOCATE_DEVNODE_NORMAL) != CR_SUCCESS || !is_ready(calls, adapter))
      continue;
    std::string driver = driver_of_device(calls, adapter);
    DEVINST part = 0;
    for (CONFIGRET more = calls.child(&part, adapter, 0); more == CR_SUCCESS && driver.empty();
         more = calls.sibling(&part, part, 0)) {
      if (is_software_component(calls, part) && is_ready(calls, part)) driver = driver_of_device(calls, part);
    }
    if (!driver.empty()) drivers.push_back(driver);
  }
  return drivers;
}

}  // namespace svmcheck::os
