// The OpenCL drivers that come with display adapters. The system's calls are a parameter, so that a test can play the
// adapters.
#pragma once

#include <vector>

#include "harness/os/windows/win32.hpp"
// After windows.h.
#include <cfgmgr32.h>

namespace svmcheck::os {

// The records of the graphics kernel's calls (d3dkmthk.h), which MinGW has no header for.
namespace graphics {

struct Adapter {
  UINT handle;
  LUID luid;
  ULONG sources;
  BOOL prefers_precise_regions;
};

struct Adapters {
  ULONG count;
  Adapter* list;
};

struct Query {
  UINT adapter;
  UINT type = 48;  // KMTQAITYPE_QUERYREGISTRY
  void* data;
  UINT size;
};

struct RegistryValue {
  UINT key = 1;    // The adapter's.
  UINT flags = 1;  // Paths are translated to this machine's driver store.
  wchar_t name[MAX_PATH];
  ULONG type;
  ULONG physical_adapter;
  ULONG size;
  UINT status;
  alignas(8) wchar_t text[4096];
};

// Null where Windows is too old to have them.
struct Calls {
  LONG(WINAPI* list)(Adapters*);
  LONG(WINAPI* query)(Query*);
  LONG(WINAPI* close)(const UINT* adapter);
};

Calls system_calls();

}  // namespace graphics

struct DeviceTreeCalls {
  decltype(&CM_Get_Device_ID_List_SizeW) list_size;
  decltype(&CM_Get_Device_ID_ListW) list;
  decltype(&CM_Locate_DevNodeW) locate;
  decltype(&CM_Get_DevNode_Status) status;
  decltype(&CM_Open_DevNode_Key) open_key;
  decltype(&CM_Get_DevNode_Registry_PropertyW) property;
  decltype(&CM_Get_Child) child;
  decltype(&CM_Get_Sibling) sibling;
};

// Found only when they are needed, so that no worker loads their library.
DeviceTreeCalls device_tree_calls();

// What the graphics kernel knows, which includes the host's adapters in a virtual machine.
std::vector<std::string> drivers_in_graphics_kernel(const graphics::Calls& calls = graphics::system_calls());
// What each display adapter, or else one of its software components, has in its registry key.
std::vector<std::string> drivers_in_device_tree(const DeviceTreeCalls& calls = device_tree_calls());

}  // namespace svmcheck::os
