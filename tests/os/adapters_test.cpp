// Display adapters are played by mocks, with their keys in a part of the user's registry that the test makes.
#include "harness/os/windows/adapters.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cwchar>

namespace svmcheck::os {
namespace {

using Drivers = std::vector<std::string>;

TEST(GraphicsKernel, GivesEachAdaptersDriverAsTextOrAsAList) {
  static std::vector<UINT> closed;
  const graphics::Calls calls{
      .list = [](graphics::Adapters* adapters) -> LONG {
        // The first answer is only an upper bound.
        adapters->count = adapters->list == nullptr ? 16 : 4;
        for (UINT i = 0; adapters->list != nullptr && i < adapters->count; ++i) adapters->list[i].handle = 10 + i;
        return 0;
      },
      .query = [](graphics::Query* query) -> LONG {
        auto& value = *static_cast<graphics::RegistryValue*>(query->data);
        const bool has_it = std::wstring(value.name) == L"OpenCLDriverName" && query->adapter != 11 &&
                            value.type == (query->adapter == 12 ? REG_MULTI_SZ : REG_SZ);
        std::wcscpy(value.text, query->adapter == 12 ? L"C:\\größe\\list.dll" : L"C:\\text.dll");
        value.status = query->adapter == 13 ? 2 : 0;
        return has_it ? 0 : static_cast<LONG>(STATUS_INVALID_PARAMETER);
      },
      .close = [](const UINT* adapter) -> LONG { return closed.push_back(*adapter), 0; }};
  EXPECT_EQ(drivers_in_graphics_kernel(calls), (Drivers{"C:\\text.dll", "C:\\größe\\list.dll"}));
  EXPECT_EQ(closed, (std::vector<UINT>{10, 11, 12, 13}));
  EXPECT_EQ(drivers_in_graphics_kernel({}), Drivers());
}

struct Node {
  int parent = -1;  // A display adapter has none.
  std::wstring driver;
  DWORD type = REG_SZ;
  bool software = false;
  ULONG status = 0;
  ULONG problem = 0;
};

const std::wstring test_key = L"Software\\svmcheck-test";
std::vector<Node> nodes;

std::wstring adapter_names() {
  std::wstring names;
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (nodes[i].parent < 0) names.append(std::to_wstring(i)) += L'\0';
  }
  return names + L'\0';
}

CONFIGRET next_child(PDEVINST found, int parent, std::size_t from) {
  const auto child = std::ranges::find(nodes.begin() + from, nodes.end(), parent, &Node::parent);
  *found = child - nodes.begin();
  return child != nodes.end() ? CR_SUCCESS : CR_NO_SUCH_DEVNODE;
}

CONFIGRET open_key(DEVINST device, REGSAM, ULONG, REGDISPOSITION, PHKEY key, ULONG /*flags*/) {
  const Node& node = nodes.at(device);
  RegCreateKeyW(HKEY_CURRENT_USER, (test_key + L"\\" + std::to_wstring(device)).c_str(), key);
  const std::wstring data = node.driver + L'\0' + (node.type == REG_MULTI_SZ ? std::wstring(L"second\0\0", 8) : L"");
  if (!node.driver.empty()) {
    RegSetValueExW(*key, L"OpenCLDriverName", 0, node.type, reinterpret_cast<const BYTE*>(data.data()),
                   data.size() * sizeof(wchar_t));
  }
  return CR_SUCCESS;
}

Drivers drivers_among(std::vector<Node> tree) {
  nodes = std::move(tree);
  const Drivers drivers = drivers_in_device_tree({
      .list_size = [](PULONG size, PCWSTR, ULONG) -> CONFIGRET { return *size = adapter_names().size(), CR_SUCCESS; },
      .list = [](PCWSTR, PWCHAR names, ULONG, ULONG) -> CONFIGRET {
        return std::ranges::copy(adapter_names(), names), CR_SUCCESS;
      },
      .locate = [](PDEVINST device, DEVINSTID_W name, ULONG) -> CONFIGRET {
        return *device = std::stoi(name), CR_SUCCESS;
      },
      .status = [](PULONG status, PULONG problem, DEVINST device, ULONG) -> CONFIGRET {
        return *status = nodes.at(device).status, *problem = nodes.at(device).problem, CR_SUCCESS;
      },
      .open_key = open_key,
      .property = [](DEVINST device, ULONG, PULONG, PVOID name, PULONG, ULONG) -> CONFIGRET {
        std::wcscpy(static_cast<wchar_t*>(name), nodes.at(device).software ? L"{5C4C3332-344D-483C-8739-259E934C9CC8}"
                                                                           : L"{4d36e96e-e325-11ce-bfc1-08002be10318}");
        return CR_SUCCESS;
      },
      .child = [](PDEVINST found, DEVINST device, ULONG) { return next_child(found, device, 0); },
      .sibling = [](PDEVINST found, DEVINST device,
                    ULONG) { return next_child(found, nodes[device].parent, device + 1); },
  });
  RegDeleteTreeW(HKEY_CURRENT_USER, test_key.c_str());
  return drivers;
}

TEST(DeviceTree, GivesEachAdaptersDriverAsTextOrAsAList) {
  EXPECT_EQ(drivers_among({{.driver = L"text.dll"},
                           {},
                           {.driver = L"list.dll", .type = REG_MULTI_SZ},
                           {.driver = L"bytes.dll", .type = REG_BINARY}}),
            (Drivers{"text.dll", "list.dll"}));
  EXPECT_EQ(drivers_among({}), Drivers());
}

TEST(DeviceTree, AsksSoftwareComponentsOnlyWhereTheAdapterHasNone) {
  EXPECT_EQ(drivers_among({{.driver = L"own.dll"},
                           {},
                           {.parent = 0, .driver = L"unasked.dll", .software = true},
                           {.parent = 1, .driver = L"monitor.dll"},
                           {.parent = 1, .software = true},
                           {.parent = 1, .driver = L"component.dll", .software = true},
                           {.parent = 1, .driver = L"later.dll", .software = true}}),
            (Drivers{"own.dll", "component.dll"}));
}

TEST(DeviceTree, PassesOverWhatWaitsForARestart) {
  EXPECT_EQ(drivers_among({{.driver = L"started.dll", .status = DN_NEED_RESTART},
                           {.driver = L"stopped.dll", .status = DN_HAS_PROBLEM, .problem = CM_PROB_NEED_RESTART},
                           {.driver = L"other_problem.dll", .status = DN_HAS_PROBLEM, .problem = CM_PROB_FAILED_START},
                           {},
                           {.parent = 3, .driver = L"component.dll", .software = true, .status = DN_NEED_RESTART}}),
            Drivers{"other_problem.dll"});
}

}  // namespace
}  // namespace svmcheck::os
